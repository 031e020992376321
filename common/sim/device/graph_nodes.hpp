// Building a graph by hand. These throw an ApiError where a GPU's runtime would refuse.
#pragma once

#include <span>

#include "sim/device/device.hpp"

namespace ladder::sim {

cudaGraphNode_t node_handle(cudaGraph_t graph, size_t index);
Graph::Node& node_at(Device& device, cudaGraphNode_t node);

Graph::Node node_for(const Work& work);
Graph::Node node_for(Device& device, const cudaKernelNodeParams& kernel);
Graph::Node node_for(Device& device, const cudaMemcpy3DParms& box);
Graph::Node node_for(Device& device, const cudaMemsetParams& clear);
Graph::Node node_for(Device& device, const cudaHostNodeParams& host);
Graph::Node copy_node(Device& device, void* to, const void* from, size_t size, cudaMemcpyKind kind);

cudaGraphNode_t add_node(Device& device, cudaGraph_t handle, Graph::Node node,
                         std::span<const cudaGraphNode_t> after);
// With `overlaps`, the later kernel may start before the earlier has ended.
void add_edge(Device& device, cudaGraph_t graph, cudaGraphNode_t from, cudaGraphNode_t to,
              bool overlaps);
// In the node's own graph if there is no executable one.
void change_node(Device& device, std::optional<cudaGraphExec_t> executable, cudaGraphNode_t handle,
                 const Graph::Node& changed);
// The arguments that it points to last until the node is asked again.
cudaKernelNodeParams kernel_parameters(Device& device, cudaGraphNode_t handle);

}  // namespace ladder::sim
