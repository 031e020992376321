reduce_dep = declare_dependency(include_directories: common_inc)
meson.override_dependency('ladder-reduce', reduce_dep)

reduce_headers = files(
  'array.cuh',
  'cluster.cuh',
  'collectives.cuh',
  'jobs.cuh',
  'launch.cuh',
  'long_rows.cuh',
  'operators.cuh',
  'pack.cuh',
  'partials.cuh',
  'reduce.cuh',
  'rescale.cuh',
  'short_rows.cuh',
  'tiles.cuh',
)
install_headers(reduce_headers, subdir: 'reduce')
import('pkgconfig').generate(
  name: 'ladder-reduce',
  description: 'Header-only reductions for CUDA',
  install_dir: get_option('datadir') / 'pkgconfig',
)

reduce_example = executable(
  'example',
  'example.cu',
  cuda_args: older_gpu_args,
  dependencies: [reduce_dep, cudart_dep],
  build_by_default: false,
)
