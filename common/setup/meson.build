# Finds the CUDA toolkit that belongs to the compiler, and chooses what GPU to build for.

cuda = meson.get_compiler('cuda')
if cuda.version().version_compare('< 12.4')
  error(
    'CUDA 12.4 or later is needed, and this nvcc is @0@. '.format(cuda.version())
    + 'The ptxas of CUDA 12.0 to 12.2 turns a float atomicAdd on another block\'s shared memory '
    + 'into a plain add, so stage 15 would lose updates; 12.3 is untested. '
    + './ladder installs a newer toolkit into the checkout.',
  )
endif
cuda_major = cuda.version().split('.')[0]
nvcc = find_program(cuda.cmd_array()[-1])

# dependency('cuda') looks only where CUDA_PATH or /usr/local points, which need not be this nvcc's
# toolkit. nvcc itself knows.
cuda_root = ''
nvcc_plan = run_command(nvcc, '--dryrun', '-E', '-x', 'cu', '/dev/null', check: true)
foreach line : nvcc_plan.stderr().splitlines()
  if line.startswith('#$ TOP=')
    cuda_root = line.substring(7)
  endif
endforeach
cuda_target = '/usr'  # Debian's and Ubuntu's packages use the system's folders.
foreach folder : ['.', 'targets/sbsa-linux', 'targets' / host_machine.cpu_family() + '-linux']
  if fs.exists(cuda_root / folder / 'include/cuda_runtime.h')
    cuda_target = cuda_root / folder
  endif
endforeach

cuda_libdirs = []
if cuda_target != '/usr'
  # Not a dependency's -isystem: nvcc has these folders already, and would search them in another order.
  add_project_arguments('-isystem', cuda_target / 'include', language: 'cpp')
  cuda_libdirs = [cuda_target / 'lib', cuda_target / 'lib64']
endif

# The simulator stands in for the shared runtime through LD_LIBRARY_PATH, which outranks RUNPATH
# but not RPATH.
cudart_dep = meson.get_compiler('cpp').find_library('cudart', dirs: cuda_libdirs, static: false)
add_project_link_arguments('-cudart=shared', '-Xlinker=--enable-new-dtags', language: 'cuda')
add_project_link_arguments('-Wl,--enable-new-dtags', language: 'cpp')

gpu_wanted = get_option('gpu_arch')
gpu_seen = gpu_wanted != 'auto'
if gpu_wanted == 'auto'
  smi = find_program('nvidia-smi', '/usr/lib/wsl/lib/nvidia-smi', required: false)
  gpu_wanted = '90'
  if smi.found()
    query = run_command(smi, '--query-gpu=compute_cap', '--format=csv,noheader', check: false)
    # It may answer [N/A], or complain and still succeed.
    found = query.returncode() == 0 ? query.stdout().split('\n')[0].strip() : ''
    if found.split('.').length() == 2 and not found.contains(' ') and found.version_compare('>= 7.5')
      gpu_wanted = found.replace('.', '')
      gpu_seen = true
    endif
  endif
elif gpu_wanted.to_int() < 75
  error('gpu_arch is @0@, and the stages need 75 (Turing) or later.'.format(gpu_wanted))
endif

# The newest machine code that this nvcc makes and that GPU runs: of the same major version, and no
# later. The driver of a GPU that is newer than all of them compiles the PTX.
nvcc_knows = run_command(nvcc, '--list-gpu-code', check: true).stdout().replace('sm_', '').split()
gpu_arch = '0'
foreach code : nvcc_knows
  if code.to_int() / 10 == gpu_wanted.to_int() / 10 and code.to_int() <= gpu_wanted.to_int()
    gpu_arch = code.to_int() > gpu_arch.to_int() ? code : gpu_arch
  endif
endforeach
if gpu_arch == '0'
  message('nvcc @0@ does not know sm_@1@, which will run the PTX.'.format(cuda.version(), gpu_wanted))
  gpu_arch = '90'
endif

# Everything carries compute_90 PTX, as plain text with line numbers, for the simulator. Code that
# uses no clusters adds older_gpu_args, to run on a GPU before Hopper as well.
native_code = '-gencode=arch=compute_@0@,code=sm_@0@'.format(gpu_arch)
older_gpu_args = []
if gpu_arch == '90'
  add_project_arguments('-gencode=arch=compute_90,code=[sm_90,compute_90]', language: 'cuda')
else
  add_project_arguments('-gencode=arch=compute_90,code=compute_90', language: 'cuda')
  if gpu_arch.to_int() > 90
    add_project_arguments(native_code, language: 'cuda')
  else
    older_gpu_args = [native_code]
  endif
endif
# Designated initialisers leave out the fields whose defaults are wanted.
add_project_arguments('-Wno-missing-field-initializers', language: 'cpp')
add_project_arguments(
  '-Xcompiler=-g1',  # The host's lines, for the simulator's backtraces.
  '-lineinfo',
  '--no-compress',
  '-Xcompiler=-Wno-missing-field-initializers',
  language: 'cuda',
)

# On Arm a plain char is unsigned, a * b + c may be rounded once, and GCC remarks on an ABI of years ago. Inputs and
# verdicts must be the same as on x86.
if host_machine.cpu_family() != 'x86_64'
  add_project_arguments('-fsigned-char', '-ffp-contract=off', '-Wno-psabi', language: 'cpp')
endif

if get_option('werror')
  add_project_arguments('-Werror=all-warnings', language: 'cuda')
endif

cccl_args = get_option('cccl_dir') == '' ? [] : ['-I' + meson.project_source_root() / get_option('cccl_dir')]

summary({'toolkit': cuda.version(), 'GPU code': 'sm_' + gpu_arch, 'PTX': 'compute_90'}, section: 'CUDA')

# Installed programs keep the build tree's layout, under one folder.
program_dir = get_option('libdir') / 'ladder'
data_dir = get_option('datadir') / 'ladder'
cuda_runpath = ':'.join(cuda_libdirs)
installed_program = {'link_language': 'cpp', 'install': true, 'install_dir': program_dir, 'install_rpath': cuda_runpath}

# For a library whose files all include the same slow headers: a newcomer waits for the first build.
one_unit = {'unity': 'on', 'unity_size': 128}
# Code that only starts programs, reads options and prints compiles several times sooner unoptimised.
quick_build = one_unit + {'optimization': '0'}

# GCC from 12.4 on sees overflows that are not there in fmt 9's own header, as on Ubuntu 24.04.
old_fmt = dependency('fmt', version: '< 10', required: false)
if old_fmt.found() and meson.get_compiler('cpp').version().version_compare('>= 12.4')
  add_project_arguments('-Wno-array-bounds', '-Wno-stringop-overflow', language: 'cpp')
endif
