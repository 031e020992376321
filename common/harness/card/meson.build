if not is_handout
  calibrate_program = executable(
    'calibrate',
    'main.cu',
    cuda_args: older_gpu_args,
    dependencies: [harness_dep, report_dep],
    kwargs: installed_program,
  )
endif

stopwatch_library = shared_module(
  'stopwatch',
  'stopwatch.cpp',
  dependencies: [harness_dep, dependency('dl')],
  link_args: '-Wl,--exclude-libs=ALL',
  kwargs: installed_program,
)
