// The runtime API. What allocates, copies or launches is plain code over a few functions that the extractor knows by name
// (extract/host.c). The other functions take any arguments, and most constants have no meaning.
#pragma once
#pragma clang system_header

#define __CUDA_RUNTIME_H__
#define __DRIVER_TYPES_H__
#define CUDART_CB
#define CUDARTAPI

#define RAFTER_HANDLE(name) typedef struct name##_st *name##_t;
// It succeeds, costs nothing, and may write wherever its arguments point.
#define RAFTER_HOST_CALL(Status, name) Status name(...) __asm__("__rafter_query");

enum cudaError {
    cudaSuccess, cudaErrorInvalidValue, cudaErrorMemoryAllocation, cudaErrorInitializationError,
    cudaErrorMissingConfiguration, cudaErrorInvalidConfiguration, cudaErrorInvalidDevice, cudaErrorInvalidDevicePointer,
    cudaErrorInvalidDeviceFunction, cudaErrorInvalidMemcpyDirection, cudaErrorInvalidSymbol,
    cudaErrorInsufficientDriver, cudaErrorNoDevice, cudaErrorNotReady, cudaErrorNotSupported, cudaErrorIllegalAddress,
    cudaErrorLaunchFailure, cudaErrorLaunchOutOfResources, cudaErrorLaunchTimeout, cudaErrorPeerAccessAlreadyEnabled,
    cudaErrorCudartUnloading, cudaErrorAssert, cudaErrorUnknown
};
typedef cudaError cudaError_t;
enum cudaMemcpyKind {
    cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault
};
enum cudaDeviceAttr {
    cudaDevAttrMultiProcessorCount, cudaDevAttrComputeCapabilityMajor, cudaDevAttrComputeCapabilityMinor,
    cudaDevAttrComputeMode, cudaDevAttrClockRate, cudaDevAttrMemoryClockRate, cudaDevAttrGlobalMemoryBusWidth,
    cudaDevAttrWarpSize, cudaDevAttrMaxThreadsPerBlock, cudaDevAttrMaxThreadsPerMultiProcessor, cudaDevAttrMaxGridDimX,
    cudaDevAttrMaxBlockDimX, cudaDevAttrIntegrated, cudaDevAttrL2CacheSize, cudaDevAttrMaxSharedMemoryPerBlock,
    cudaDevAttrMaxSharedMemoryPerBlockOptin, cudaDevAttrMaxSharedMemoryPerMultiprocessor, cudaDevAttrCooperativeLaunch
};
enum cudaFuncCache {
    cudaFuncCachePreferNone, cudaFuncCachePreferShared, cudaFuncCachePreferL1, cudaFuncCachePreferEqual
};
enum cudaDataType {
    CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_64F, CUDA_R_8I, CUDA_R_32I, CUDA_C_32F, CUDA_C_64F
};
typedef cudaDataType cudaDataType_t;
enum {
    cudaHostAllocDefault, cudaHostAllocPortable, cudaHostAllocMapped, cudaHostAllocWriteCombined,
    cudaHostRegisterDefault, cudaHostRegisterMapped, cudaStreamDefault, cudaStreamNonBlocking, cudaEventDefault,
    cudaEventDisableTiming, cudaEventBlockingSync, cudaFuncAttributeMaxDynamicSharedMemorySize,
    cudaFuncAttributePreferredSharedMemoryCarveout, cudaSharedmemCarveoutMaxShared, cudaSharedMemBankSizeFourByte,
    cudaSharedMemBankSizeEightByte, cudaComputeModeDefault, cudaComputeModeProhibited, cudaCpuDeviceId,
    cudaMemAttachGlobal, cudaMemAttachHost, cudaMemAdviseSetReadMostly, cudaMemAdviseSetPreferredLocation,
    cudaMemAdviseSetAccessedBy, cudaDeviceMapHost, cudaDeviceScheduleBlockingSync, cudaLimitStackSize,
    cudaLimitMallocHeapSize, cudaLimitPrintfFifoSize, cudaStreamCaptureModeGlobal, cudaAddressModeWrap,
    cudaAddressModeClamp, cudaAddressModeBorder, cudaFilterModePoint, cudaFilterModeLinear
};
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum { cudaTextureType1D = 1, cudaTextureType2D, cudaTextureType3D
};

RAFTER_HANDLE(cudaStream) RAFTER_HANDLE(cudaEvent) RAFTER_HANDLE(cudaGraph) RAFTER_HANDLE(cudaGraphExec)
RAFTER_HANDLE(cudaGraphNode)

struct cudaDeviceProp {
    char name[256];
    size_t totalGlobalMem, totalConstMem, memPitch, textureAlignment;
    size_t sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor;
    int major, minor, multiProcessorCount, warpSize, regsPerBlock, regsPerMultiprocessor;
    int maxThreadsPerBlock, maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor, maxThreadsDim[3], maxGridSize[3];
    int clockRate, memoryClockRate, memoryBusWidth, l2CacheSize, computeMode, pciBusID, pciDeviceID, pciDomainID;
    int deviceOverlap, asyncEngineCount, integrated, canMapHostMemory, managedMemory, unifiedAddressing, ECCEnabled;
    int cooperativeLaunch, concurrentKernels, concurrentManagedAccess, kernelExecTimeoutEnabled;
};
struct cudaFuncAttributes {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion;
};

extern "C" {
void __rafter_host_only();
void __rafter_configure(unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, size_t shared_bytes);
void __rafter_transfer(const volatile void *to, const volatile void *from, size_t bytes, cudaMemcpyKind);
void __rafter_assume(const char *what);
void __rafter_preset(const void *integer, long assumed);

// Clang makes these two calls of a launch.
inline unsigned __cudaPushCallConfiguration(const dim3 &grid, const dim3 &block, size_t shared_bytes = 0, void * = 0) {
    __rafter_configure(grid.x, grid.y, grid.z, block.x, block.y, block.z, shared_bytes);
    return 0;
}
cudaError_t cudaLaunchKernel(const void *, dim3, dim3, void **, size_t, cudaStream_t);
__host__ __device__ inline const char *cudaGetErrorString(cudaError_t) { return ""; }
__host__ __device__ inline const char *cudaGetErrorName(cudaError_t) { return ""; }
}

template <class Kernel>
cudaError_t cudaLaunchCooperativeKernel(Kernel *kernel, const dim3 &grid, const dim3 &block, void **arguments,
                                        size_t shared_bytes = 0, cudaStream_t stream = 0) {
    __cudaPushCallConfiguration(grid, block, shared_bytes);
    return cudaLaunchKernel((const void *)kernel, grid, block, arguments, shared_bytes, stream);
}
#define cudaLaunchKernel cudaLaunchCooperativeKernel

// Memory

template <class T, class... More> cudaError_t cudaMalloc(T **at, size_t bytes, More...) {
    *at = (T *)malloc(bytes);
    return cudaSuccess;
}
#define cudaMallocHost cudaMalloc
#define cudaMallocAsync cudaMalloc
#define cudaHostAlloc cudaMalloc
template <class T> cudaError_t cudaMallocManaged(T **at, size_t bytes, unsigned = 0) {
    __rafter_assume("managed memory is taken to be on the device already; moving its pages is left out");
    return cudaMalloc(at, bytes);
}
template <class T> cudaError_t cudaMallocPitch(T **at, size_t *pitch, size_t row_bytes, size_t rows) {
    __rafter_assume("rows are taken to be padded to 512 bytes");
    *pitch = (row_bytes + 511) / 512 * 512;
    return cudaMalloc(at, *pitch * rows);
}
inline cudaError_t cudaFree(const volatile void *, cudaStream_t = 0) { return cudaSuccess; }
#define cudaFreeHost cudaFree
#define cudaFreeAsync cudaFree

// What the runtime does on the device is a kernel, with a word for each thread.
enum { RAFTER_THREADS = 256 };
#define RAFTER_OVER(count) <<<((count) + RAFTER_THREADS - 1) / RAFTER_THREADS + ((count) == 0), RAFTER_THREADS>>>
#define RAFTER_ITEM ((long)blockIdx.x * RAFTER_THREADS + threadIdx.x)
namespace cuda_runtime {
template <class Word> __global__ void fill(Word *to, long count) {
    if (RAFTER_ITEM < count)
        to[RAFTER_ITEM] = Word();
}
template <class Word> __global__ void copy(Word *to, const Word *from, long count) {
    if (RAFTER_ITEM < count)
        to[RAFTER_ITEM] = from[RAFTER_ITEM];
}
}

template <class Word = float> cudaError_t cudaMemset(void *to, int, size_t bytes, cudaStream_t = 0) {
    long words = (bytes + sizeof(Word) - 1) / sizeof(Word);
    cuda_runtime::fill RAFTER_OVER(words)((Word *)to, words);
    return cudaSuccess;
}
template <class Word = float>
cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind, cudaStream_t = 0) {
    long words = (bytes + sizeof(Word) - 1) / sizeof(Word);
    if (kind == cudaMemcpyDefault)
        __rafter_assume("this copy is taken to go from the host to the device");
    if (kind == cudaMemcpyHostToHost)
        memcpy(to, from, bytes);
    else if (kind == cudaMemcpyDeviceToDevice)
        cuda_runtime::copy RAFTER_OVER(words)((Word *)to, (const Word *)from, words);
    else if (kind == cudaMemcpyDeviceToHost)
        __rafter_transfer(to, from, bytes, cudaMemcpyDeviceToHost);
    else
        __rafter_transfer(to, from, bytes, cudaMemcpyHostToDevice);
    return cudaSuccess;
}
template <class Word = float>
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind = cudaMemcpyDefault,
                            cudaStream_t = 0) {
    __rafter_assume("this copy is taken to overlap nothing");
    return cudaMemcpy<Word>(to, from, bytes, kind);
}
template <class Word = float>
cudaError_t cudaMemcpy2D(void *to, size_t, const void *from, size_t, size_t row_bytes, size_t rows, cudaMemcpyKind kind,
                         cudaStream_t = 0) {
    return cudaMemcpy<Word>(to, from, row_bytes * rows, kind);
}
template <class T>
cudaError_t cudaMemcpyToSymbol(const T &symbol, const void *from, size_t bytes, size_t = 0,
                               cudaMemcpyKind = cudaMemcpyHostToDevice, cudaStream_t = 0) {
    __rafter_transfer(&symbol, from, bytes, cudaMemcpyHostToDevice);
    return cudaSuccess;
}
template <class T>
cudaError_t cudaMemcpyFromSymbol(void *to, const T &symbol, size_t bytes, size_t = 0,
                                 cudaMemcpyKind = cudaMemcpyDeviceToHost, cudaStream_t = 0) {
    __rafter_transfer(to, &symbol, bytes, cudaMemcpyDeviceToHost);
    return cudaSuccess;
}
#define cudaMemsetAsync cudaMemset
#define cudaMemcpy2DAsync cudaMemcpy2D
#define cudaMemcpyToSymbolAsync cudaMemcpyToSymbol
#define cudaMemcpyFromSymbolAsync cudaMemcpyFromSymbol

// The device's figures stay sizes, which are assumed to be an A100's.
RAFTER_HOST_CALL(cudaError_t, __rafter_ask)
inline cudaError_t cudaDeviceGetAttribute(void *value, cudaDeviceAttr which, int) {
    __rafter_preset(value, which == cudaDevAttrMultiProcessorCount           ? 108
                           : which == cudaDevAttrWarpSize                    ? 32
                           : which == cudaDevAttrMaxThreadsPerBlock          ? 1024
                           : which == cudaDevAttrMaxThreadsPerMultiProcessor ? 2048
                           : which == cudaDevAttrMaxSharedMemoryPerBlock     ? 48 << 10
                                                                             : 0);
    return __rafter_ask(value);
}
inline cudaError_t cudaGetDeviceProperties(cudaDeviceProp *all, int) {
    __rafter_preset(&all->multiProcessorCount, 108);
    __rafter_preset(&all->warpSize, 32);
    __rafter_preset(&all->maxThreadsPerBlock, 1024);
    __rafter_preset(&all->maxThreadsPerMultiProcessor, 2048);
    __rafter_preset(&all->sharedMemPerBlock, 48 << 10);
    return __rafter_ask(all);
}

// These do work that is not modelled, so each call is reported as left out.
cudaError_t cudaMemcpyPeer(...), cudaMemcpyPeerAsync(...), cudaMemset2D(...), cudaMemPrefetchAsync(...);
cudaError_t cudaGraphLaunch(...), cudaStreamBeginCapture(...), cudaMemcpyToArray(...), cudaMemcpy2DToArray(...);

#define RAFTER_API(name) RAFTER_HOST_CALL(cudaError_t, cuda##name)
RAFTER_API(HostRegister) RAFTER_API(HostUnregister) RAFTER_API(HostGetDevicePointer) RAFTER_API(MemGetInfo)
RAFTER_API(MemAdvise) RAFTER_API(GetSymbolAddress) RAFTER_API(DeviceSynchronize)
RAFTER_API(ThreadSynchronize) RAFTER_API(ThreadExit) RAFTER_API(DeviceReset) RAFTER_API(GetLastError)
RAFTER_API(PeekAtLastError) RAFTER_API(SetDevice) RAFTER_API(SetDeviceFlags) RAFTER_API(GetDevice)
RAFTER_API(GetDeviceCount) RAFTER_API(DeviceSetLimit)
RAFTER_API(DeviceGetLimit) RAFTER_API(DeviceSetCacheConfig) RAFTER_API(DeviceSetSharedMemConfig)
RAFTER_API(DeviceCanAccessPeer) RAFTER_API(DeviceEnablePeerAccess) RAFTER_API(DeviceDisablePeerAccess)
RAFTER_API(EventCreate) RAFTER_API(EventCreateWithFlags) RAFTER_API(EventRecord) RAFTER_API(EventSynchronize)
RAFTER_API(EventQuery) RAFTER_API(EventElapsedTime) RAFTER_API(EventDestroy) RAFTER_API(StreamCreate)
RAFTER_API(StreamCreateWithFlags) RAFTER_API(StreamCreateWithPriority) RAFTER_API(StreamSynchronize)
RAFTER_API(StreamQuery) RAFTER_API(StreamWaitEvent) RAFTER_API(StreamDestroy)
RAFTER_API(StreamEndCapture) RAFTER_API(GraphInstantiate) RAFTER_API(GraphDestroy)
RAFTER_API(GraphExecDestroy) RAFTER_API(FuncSetAttribute) RAFTER_API(FuncGetAttributes) RAFTER_API(FuncSetCacheConfig)
RAFTER_API(DriverGetVersion) RAFTER_API(RuntimeGetVersion) RAFTER_API(ProfilerStart) RAFTER_API(ProfilerStop)
RAFTER_API(OccupancyMaxActiveBlocksPerMultiprocessor) RAFTER_API(OccupancyMaxPotentialBlockSize)
RAFTER_API(BindTexture) RAFTER_API(BindTexture2D) RAFTER_API(UnbindTexture)
