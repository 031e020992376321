// Capturing graphs, building them by hand, and launching them.
#include "sim/cudart/session.hpp"

using namespace ladder::sim;

namespace {

using Node = Graph::Node;
using Nodes = const cudaGraphNode_t*;

// A node's handle is its graph's, above its index.
constexpr unsigned kIndexBits = 24;

cudaGraphNode_t handle_of(cudaGraph_t graph, size_t index) {
  return reinterpret_cast<cudaGraphNode_t>(reinterpret_cast<uintptr_t>(graph) << kIndexBits |
                                           index);
}

cudaGraph_t graph_of(cudaGraphNode_t node) {
  return reinterpret_cast<cudaGraph_t>(reinterpret_cast<uintptr_t>(node) >> kIndexBits);
}

size_t index_in(const Graph& graph, cudaGraphNode_t node) {
  const size_t index = reinterpret_cast<uintptr_t>(node) & low_bits(kIndexBits);
  require_argument(node != nullptr && index < graph.nodes.size());
  return index;
}

Node& node_at(Device& device, cudaGraphNode_t node) {
  Graph& graph = device.graphs.at(graph_of(node));
  return graph.nodes[index_in(graph, node)];
}

// Checks the request now, as a GPU's runtime does.
Node node_for(cudaGraphNodeType type, const Request& request) {
  request();
  return {type, request};
}

Node node_for(const Work& work) { return node_for(node_type_of(work), request_for(work)); }

Node node_for(Device& device, const cudaKernelNodeParams& kernel) {
  const cudaLaunchConfig_t config{
      kernel.gridDim, kernel.blockDim, kernel.sharedMemBytes, {}, {}, 0};
  return {cudaGraphNodeTypeKernel, device.launch_request(kernel.func, config, kernel.kernelParams)};
}

Node node_for(Device& device, const cudaMemcpy3DParms& box) {
  return node_for(cudaGraphNodeTypeMemcpy, device.copy_request(box));
}

Node node_for(Device& device, const cudaMemsetParams& clear) {
  const unsigned size = clear.elementSize;
  require_argument(size == 1 || size == 2 || size == 4);
  return node_for(cudaGraphNodeTypeMemset,
                  device.clear_request(clear.dst, clear.pitch, clear.value, size,
                                       {clear.width * size, clear.height}));
}

Node node_for(Device&, const cudaHostNodeParams& host) {
  return node_for(HostCall{[host] { host.fn(host.userData); }});
}

Node copy_node(Device& device, void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return node_for(cudaGraphNodeTypeMemcpy, device.copy_request(to, 0, from, 0, {size}, kind));
}

cudaError_t add(cudaGraphNode_t* added, cudaGraph_t handle, Nodes after, size_t count,
                const std::function<Node(Device&)>& make) {
  return device_call([&](Device& device) {
    Graph& graph = device.graphs.at(handle);
    Node node = make(device);
    require_argument(count == 0 || after != nullptr);
    for (cudaGraphNode_t earlier : std::span(after, count)) {
      require_argument(graph_of(earlier) == handle);
      node.after.push_back(index_in(graph, earlier));
    }
    output(added) = handle_of(handle, graph.nodes.size());
    graph.nodes.push_back(std::move(node));
  });
}

template <typename Parameters>
cudaError_t add(cudaGraphNode_t* added, cudaGraph_t graph, Nodes after, size_t count,
                const Parameters* parameters) {
  return add(added, graph, after, count,
             [&](Device& device) { return node_for(device, output(parameters)); });
}

// In the node's own graph if there is no executable one.
template <typename Parameters>
cudaError_t change(std::optional<cudaGraphExec_t> executable, cudaGraphNode_t handle,
                   const Parameters* parameters) {
  return device_call([&](Device& device) {
    Graph& graph =
        executable ? device.executables.at(*executable).graph : device.graphs.at(graph_of(handle));
    Node &node = graph.nodes[index_in(graph, handle)],
         changed = node_for(device, output(parameters));
    require_argument(changed.type == node.type);
    node.request = changed.request;
  });
}

}  // namespace

extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return device_call([&](Device& device) { device.streams.begin_capture(stream, mode); });
}
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return device_call([&](Device& device) {
    output(graph) = nullptr;
    *graph = device.graphs.create(device.streams.end_capture(stream));
  });
}
cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return device_call([&](Device& device) {
    const auto& capture = device.streams.at(stream).captured.capture;
    output(status) = !capture          ? cudaStreamCaptureStatusNone
                     : capture->spoilt ? cudaStreamCaptureStatusInvalidated
                                       : cudaStreamCaptureStatusActive;
  });
}
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return call([&](Device&) { std::swap(output(mode), Streams::capture_mode); });
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return device_call([&](Device& device) {
    require_argument(flags == 0);
    output(graph) = device.graphs.create({});
  });
}
cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return device_call(
      [&](Device& device) { output(clone) = device.graphs.create(device.graphs.at(graph)); });
}
cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return device_call([&](Device& device) { device.graphs.destroy(graph); });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, Nodes after,
                                   size_t count, const cudaKernelNodeParams* kernel) {
  return add(node, graph, after, count, kernel);
}
cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph, Nodes after,
                                   size_t count, const cudaMemcpy3DParms* box) {
  return add(node, graph, after, count, box);
}
cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph, Nodes after,
                                   size_t count, const cudaMemsetParams* clear) {
  return add(node, graph, after, count, clear);
}
cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph, Nodes after,
                                 size_t count, const cudaHostNodeParams* host) {
  return add(node, graph, after, count, host);
}
cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, Nodes after,
                                  size_t count) {
  return add(node, graph, after, count, [](Device&) { return Node(); });
}
cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph, Nodes after,
                                     size_t count, void* to, const void* from, size_t size,
                                     cudaMemcpyKind kind) {
  return add(node, graph, after, count,
             [&](Device& device) { return copy_node(device, to, from, size, kind); });
}
cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph, Nodes after,
                                           size_t count, const void* symbol, const void* from,
                                           size_t size, size_t offset, cudaMemcpyKind kind) {
  return add(node, graph, after, count, [&](Device& device) {
    return copy_node(device, device.symbol_address(symbol, offset, size), from, size, kind);
  });
}
cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph, Nodes after,
                                             size_t count, void* to, const void* symbol,
                                             size_t size, size_t offset, cudaMemcpyKind kind) {
  return add(node, graph, after, count, [&](Device& device) {
    return copy_node(device, to, device.symbol_address(symbol, offset, size), size, kind);
  });
}
cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph, Nodes after,
                                       size_t count, cudaGraph_t child) {
  return add(node, graph, after, count, [&](Device& device) {
    return Node{.type = cudaGraphNodeTypeGraph,
                .child = std::make_shared<Graph>(device.graphs.at(child))};
  });
}
cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph, Nodes after,
                                        size_t count, cudaEvent_t event) {
  return add(node, graph, after, count, [&](Device&) { return node_for(EventRecord{event}); });
}
cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph, Nodes after,
                                      size_t count, cudaEvent_t event) {
  return add(node, graph, after, count, [&](Device&) { return node_for(EventWait{event}); });
}

#if CUDART_VERSION >= 13000
cudaError_t cudaGraphAddDependencies(cudaGraph_t handle, Nodes from, Nodes to,
                                     const cudaGraphEdgeData* edges, size_t count) {
#else
cudaError_t cudaGraphAddDependencies(cudaGraph_t handle, Nodes from, Nodes to, size_t count) {
  const cudaGraphEdgeData* edges = nullptr;
#endif
  return device_call([&](Device& device) {
    Graph& graph = device.graphs.at(handle);
    require_argument(count == 0 || (from != nullptr && to != nullptr));
    for (size_t k = 0; k < count; ++k) {
      require_argument(graph_of(from[k]) == handle && graph_of(to[k]) == handle);
      Node& later = node_at(device, to[k]);
      later.after.push_back(index_in(graph, from[k]));
      if (edges == nullptr || edges[k].type != cudaGraphDependencyTypeProgrammatic) continue;
      require_argument(later.type == cudaGraphNodeTypeKernel);
      Work work = later.request()[0];
      std::get<KernelLaunch>(work).shape.overlaps = true;
      later.request = node_for(work).request;
    }
  });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return device_call([&](Device& device) {
    const size_t all = device.graphs.at(graph).nodes.size(), room = output(count);
    for (size_t k = 0; k < room && nodes != nullptr; ++k)
      nodes[k] = k < all ? handle_of(graph, k) : nullptr;
    *count = nodes != nullptr ? std::min(room, all) : all;
  });
}
cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return device_call([&](Device& device) { output(type) = node_at(device, node).type; });
}

// The arguments that it points to last until the node is asked again.
cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t handle, cudaKernelNodeParams* kernel) {
  static auto& lent = *new std::map<cudaGraphNode_t, std::pair<KernelLaunch, std::vector<void*>>>;
  return device_call([&](Device& device) {
    const Node& node = node_at(device, handle);
    require_argument(node.type == cudaGraphNodeTypeKernel);
    auto& [launch, arguments] = lent[handle] = {std::get<KernelLaunch>(node.request()[0]), {}};
    for (const Span& span : launch.program->parameters)
      arguments.push_back(launch.parameters.data() + span.offset);
    const auto dim = [](const Dim& it) { return dim3(it.x, it.y, it.z); };
    output(kernel) = {const_cast<void*>(launch.function),
                      dim(launch.shape.grid),
                      dim(launch.shape.block),
                      static_cast<unsigned>(launch.shape.dynamic_shared),
                      arguments.data(),
                      nullptr};
  });
}
cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* kernel) {
  return change({}, node, kernel);
}
cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* kernel) {
  return change(executable, node, kernel);
}
cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* box) {
  return change(executable, node, box);
}
cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemsetParams* clear) {
  return change(executable, node, clear);
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long) {
  return device_call([&](Device& device) {
    device.graphs.at(graph).order();
    output(executable) = device.executables.create({device.graphs.at(graph)});
  });
}
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long flags) {
  return cudaGraphInstantiate(executable, graph, flags);
}
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* outcome) {
  return device_call([&](Device& device) {
    Graph& old = device.executables.at(executable).graph;
    const bool fits = old.has_shape_of(device.graphs.at(graph));
    output(outcome) = {fits ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateErrorTopologyChanged,
                       nullptr, nullptr};
    if (!fits) throw ApiError{cudaErrorGraphExecUpdateFailure};
    old = device.graphs.at(graph);
  });
}
cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t) {
  return device_call([&](Device& device) { device.executables.at(executable); });
}
cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return device_call(
      [&](Device& device) { device.streams.launch(device.executables.at(executable), stream); });
}
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return device_call([&](Device& device) { device.executables.destroy(executable); });
}

}  // extern "C"
