#include "gpu/ptx/stand_in.hpp"

#include <cuda.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <sstream>
#include <utility>

#include "gpu/ptx/interpreter.hpp"

namespace restride::test::ptx {
namespace {

constexpr int gpu_count = std::size(StandIn::multiprocessors);

std::vector<Module> read_modules(const char* folder) {
  std::set<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".ptx") paths.insert(entry.path());
  }
  std::vector<Module> modules;
  for (const std::filesystem::path& path : paths) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    modules.emplace_back(text.str());
  }
  return modules;
}

// By the address of the host function that stands for each. nvcc's code fills it before main().
std::map<const void*, std::string>& kernel_names() {
  static std::map<const void*, std::string> names;
  return names;
}

const Program& program_of(const void* function) {
  static std::vector<Module> references = read_modules(RESTRIDE_REFERENCE_PTX_FOLDER);
  const std::string& name = kernel_names().at(function);
  StandIn::launched_kernels.insert(name);
  Module& library = StandIn::library().at(StandIn::instance().architecture);
  return library.has(name) ? library.kernel(name) : references.at(0).kernel(name);
}

struct Allocation {
  std::unique_ptr<SimulatedMemory> memory;
  std::size_t bytes;
  int gpu;
};
std::map<const void*, Allocation, std::greater<>> allocations;

Address address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

const Allocation* allocation_holding(const void* pointer) {
  const auto found = allocations.lower_bound(pointer);
  const bool holds = found != allocations.end() &&
                     address_of(pointer) - address_of(found->first) < found->second.bytes;
  return holds ? &found->second : nullptr;
}

// Writes a call down, and returns the stand-in.
StandIn& called(const char* name) {
  StandIn::instance().calls.emplace_back(name);
  return StandIn::instance();
}

// The same for the calls that give the current GPU a context if it has none.
StandIn& called_in_context(const char* name) {
  StandIn::instance().gpus_with_context.insert(StandIn::instance().current_gpu());
  return called(name);
}

cudaError_t failed(cudaError_t error) { return StandIn::instance().last_error = error; }

bool exists(int gpu) { return gpu >= 0 && gpu < gpu_count; }

// A context is the address of its GPU's entry here.
char contexts[gpu_count];

CUresult get_device(CUdevice* device, int gpu) {
  *device = gpu;
  return exists(gpu) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult retain_primary_context(CUcontext* context, CUdevice device) {
  called("cuDevicePrimaryCtxRetain").gpus_with_context.insert(device);
  *context = reinterpret_cast<CUcontext>(&contexts[device]);
  return CUDA_SUCCESS;
}

CUresult release_primary_context(CUdevice /*device*/) {
  called("cuDevicePrimaryCtxRelease");
  return CUDA_SUCCESS;
}

CUresult push_context(CUcontext context) {
  called("cuCtxPushCurrent")
      .pushed_gpus.push_back(static_cast<int>(reinterpret_cast<char*>(context) - contexts));
  return CUDA_SUCCESS;
}

CUresult pop_context(CUcontext* /*context*/) {
  called("cuCtxPopCurrent").pushed_gpus.pop_back();
  return CUDA_SUCCESS;
}

cudaError_t find_driver_function(const std::string& name, void** function) {
  const std::map<std::string, void*> functions = {
      {"cuDeviceGet", reinterpret_cast<void*>(get_device)},
      {"cuDevicePrimaryCtxRetain", reinterpret_cast<void*>(retain_primary_context)},
      {"cuDevicePrimaryCtxRelease", reinterpret_cast<void*>(release_primary_context)},
      {"cuCtxPushCurrent", reinterpret_cast<void*>(push_context)},
      {"cuCtxPopCurrent", reinterpret_cast<void*>(pop_context)}};
  *function = functions.at(name);
  return cudaSuccess;
}

}  // namespace

StandIn& StandIn::instance() {
  static StandIn stand_in;
  return stand_in;
}

void StandIn::reset() {
  *this = StandIn();
  KernelExecutor::instance().reset();
}

std::vector<Module>& StandIn::library() {
  static std::vector<Module> modules = read_modules(RESTRIDE_LIBRARY_PTX_FOLDER);
  return modules;
}

// The names are CUDA's, and its headers have others for some parameters.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

// nvcc's own code calls these. Of their parameters, only those that matter here are declared.
void* __cudaRegisterFatBinary() { return contexts; }
void __cudaRegisterFatBinaryEnd() {}
void __cudaUnregisterFatBinary() {}
char __cudaInitModule() { return 1; }
void __cudaRegisterFunction(void* /*binary*/, const void* function, char* /*same*/,
                            const char* name) {
  kernel_names()[function] = name;
}
// For launches with <<< >>>, which no code here makes.
cudaError_t __cudaPopCallConfiguration() { return cudaErrorNotSupported; }
cudaError_t __cudaGetKernel() { return cudaErrorNotSupported; }
cudaError_t __cudaLaunchKernel() { return cudaErrorNotSupported; }

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream) {
  StandIn& stand_in = called_in_context("cudaLaunchKernel");
  if (stand_in.launch_error != cudaSuccess) return failed(stand_in.launch_error);
  stand_in.launch_gpus.push_back(stand_in.current_gpu());
  stand_in.launch_streams.push_back(stream);
  run(program_of(function), {{grid.x, grid.y, grid.z}, block.x, static_cast<Index>(shared_bytes)},
      arguments);
  return cudaSuccess;
}

#if CUDART_VERSION >= 12050
cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function,
                                             unsigned /*version*/, unsigned long long /*flags*/,
                                             cudaDriverEntryPointQueryResult* /*result*/) {
  return find_driver_function(name, function);
}
#else
cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long /*flags*/,
                                    cudaDriverEntryPointQueryResult* /*result*/) {
  return find_driver_function(name, function);
}
#endif

cudaError_t cudaDriverGetVersion(int* version) {
  called("cudaDriverGetVersion");
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  called("cudaGetDeviceCount");
  *count = gpu_count;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* gpu) {
  *gpu = called("cudaGetDevice").current_gpu();
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int gpu) {
  if (!exists(gpu)) return failed(cudaErrorInvalidDevice);
  StandIn::instance().selected_gpu = gpu;
  called_in_context("cudaSetDevice");
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int gpu) {
  called("cudaGetDeviceProperties");
  if (!exists(gpu)) return failed(cudaErrorInvalidDevice);
  *properties = {};
  properties->major = StandIn::compute_capability / 10;
  properties->minor = StandIn::compute_capability % 10;
  properties->multiProcessorCount = StandIn::multiprocessors[gpu];
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int gpu) {
  called("cudaDeviceGetAttribute");
  if (!exists(gpu)) return failed(cudaErrorInvalidDevice);
  if (attribute != cudaDevAttrMultiProcessorCount && attribute != cudaDevAttrPageableMemoryAccess)
    return failed(cudaErrorNotSupported);
  *value = attribute == cudaDevAttrMultiProcessorCount ? StandIn::multiprocessors[gpu] : 0;
  return cudaSuccess;
}

// No GPU here can reach another's memory.
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  const StandIn& stand_in = called("cudaPointerGetAttributes");
  *attributes = {};
  if (stand_in.registered.count(pointer) != 0) {
    attributes->type = cudaMemoryTypeHost;
    attributes->devicePointer = stand_in.registered.at(pointer);
  } else if (const Allocation* allocation = allocation_holding(pointer)) {
    attributes->type = cudaMemoryTypeDevice;
    attributes->device = allocation->gpu;
    if (allocation->gpu == stand_in.current_gpu())
      attributes->devicePointer = const_cast<void*>(pointer);
  }
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
  auto memory = std::make_unique<SimulatedMemory>(static_cast<int64_t>(bytes));
  *pointer = memory->pointer();
  allocations[*pointer] = {std::move(memory), bytes, called_in_context("cudaMalloc").current_gpu()};
  return cudaSuccess;
}

cudaError_t cudaFree(void* pointer) {
  called("cudaFree");
  return allocations.erase(pointer) != 0 ? cudaSuccess : failed(cudaErrorInvalidValue);
}

cudaError_t cudaMemcpy2DAsync(void* dst, std::size_t dst_pitch, const void* src,
                              std::size_t src_pitch, std::size_t row_bytes, std::size_t rows,
                              cudaMemcpyKind /*kind*/, cudaStream_t /*stream*/) {
  called_in_context("cudaMemcpy");
  if (row_bytes > dst_pitch || row_bytes > src_pitch) return failed(cudaErrorInvalidPitchValue);
  for (std::size_t row = 0; row < rows; ++row) {
    SimulatedMemory::copy_across_bus(static_cast<char*>(dst) + row * dst_pitch,
                                     static_cast<const char*>(src) + row * src_pitch,
                                     static_cast<int64_t>(row_bytes));
  }
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* dst, const void* src, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return cudaMemcpy2DAsync(dst, bytes, src, bytes, bytes, 1, kind, stream);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  called_in_context("cudaStreamSynchronize").awaited_streams.push_back(stream);
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t /*stream*/, cudaStreamCaptureStatus* status) {
  called_in_context("cudaStreamIsCapturing");
  *status = cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

cudaError_t cudaGetLastError() {
  return std::exchange(called("cudaGetLastError").last_error, cudaSuccess);
}
const char* cudaGetErrorName(cudaError_t /*error*/) { return "cudaErrorOfTheStandIn"; }
const char* cudaGetErrorString(cudaError_t /*error*/) { return "the stand-in refuses"; }

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

}  // namespace restride::test::ptx
