#include "sim/device/graph_nodes.hpp"

namespace ladder::sim {
namespace {

using Node = Graph::Node;

// A node's handle is its graph's, above its index.
constexpr unsigned kIndexBits = 24;

cudaGraph_t graph_of(cudaGraphNode_t node) {
  return reinterpret_cast<cudaGraph_t>(reinterpret_cast<uintptr_t>(node) >> kIndexBits);
}

size_t index_in(const Graph& graph, cudaGraphNode_t node) {
  const size_t index = reinterpret_cast<uintptr_t>(node) & low_bits(kIndexBits);
  require_argument(node != nullptr && index < graph.nodes.size());
  return index;
}

// Checks the request now, as a GPU's runtime does.
Node checked_node(cudaGraphNodeType type, const Request& request) {
  request();
  return {type, request};
}

}  // namespace

cudaGraphNode_t node_handle(cudaGraph_t graph, size_t index) {
  return reinterpret_cast<cudaGraphNode_t>(reinterpret_cast<uintptr_t>(graph) << kIndexBits |
                                           index);
}

Node& node_at(Device& device, cudaGraphNode_t node) {
  Graph& graph = device.graphs.at(graph_of(node));
  return graph.nodes[index_in(graph, node)];
}

Node node_for(const Work& work) { return checked_node(node_type_of(work), request_for(work)); }

Node node_for(Device& device, const cudaKernelNodeParams& kernel) {
  const cudaLaunchConfig_t config{
      kernel.gridDim, kernel.blockDim, kernel.sharedMemBytes, {}, {}, 0};
  return {cudaGraphNodeTypeKernel, device.launch_request(kernel.func, config, kernel.kernelParams)};
}

Node node_for(Device& device, const cudaMemcpy3DParms& box) {
  return checked_node(cudaGraphNodeTypeMemcpy, device.copy_request(box));
}

Node node_for(Device& device, const cudaMemsetParams& clear) {
  const unsigned size = clear.elementSize;
  require_argument(size == 1 || size == 2 || size == 4);
  return checked_node(cudaGraphNodeTypeMemset,
                      device.clear_request(clear.dst, clear.pitch, clear.value, size,
                                           {clear.width * size, clear.height}));
}

Node node_for(Device&, const cudaHostNodeParams& host) {
  return node_for(HostCall{[host] { host.fn(host.userData); }});
}

Node copy_node(Device& device, void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return checked_node(cudaGraphNodeTypeMemcpy, device.copy_request(to, 0, from, 0, {size}, kind));
}

cudaGraphNode_t add_node(Device& device, cudaGraph_t handle, Node node,
                         std::span<const cudaGraphNode_t> after) {
  Graph& graph = device.graphs.at(handle);
  for (cudaGraphNode_t earlier : after) {
    require_argument(graph_of(earlier) == handle);
    node.after.push_back(index_in(graph, earlier));
  }
  graph.nodes.push_back(std::move(node));
  return node_handle(handle, graph.nodes.size() - 1);
}

void add_edge(Device& device, cudaGraph_t graph, cudaGraphNode_t from, cudaGraphNode_t to,
              bool overlaps) {
  require_argument(graph_of(from) == graph && graph_of(to) == graph);
  Node& later = node_at(device, to);
  later.after.push_back(index_in(device.graphs.at(graph), from));
  if (!overlaps) return;
  require_argument(later.type == cudaGraphNodeTypeKernel);
  Work work = later.request()[0];
  std::get<KernelLaunch>(work).shape.overlaps = true;
  later.request = node_for(work).request;
}

void change_node(Device& device, std::optional<cudaGraphExec_t> executable, cudaGraphNode_t handle,
                 const Node& changed) {
  Graph& graph =
      executable ? device.executables.at(*executable).graph : device.graphs.at(graph_of(handle));
  Node& node = graph.nodes[index_in(graph, handle)];
  require_argument(changed.type == node.type);
  node.request = changed.request;
}

cudaKernelNodeParams kernel_parameters(Device& device, cudaGraphNode_t handle) {
  static auto& lent = *new std::map<cudaGraphNode_t, std::pair<KernelLaunch, std::vector<void*>>>;
  const Node& node = node_at(device, handle);
  require_argument(node.type == cudaGraphNodeTypeKernel);
  auto& [launch, arguments] = lent[handle] = {std::get<KernelLaunch>(node.request()[0]), {}};
  for (const Span& span : launch.program->parameters)
    arguments.push_back(launch.parameters.data() + span.offset);
  const auto dim = [](const Dim& it) { return dim3(it.x, it.y, it.z); };
  return {const_cast<void*>(launch.function),
          dim(launch.shape.grid),
          dim(launch.shape.block),
          static_cast<unsigned>(launch.shape.dynamic_shared),
          arguments.data(),
          nullptr};
}

}  // namespace ladder::sim
