// The runtime API, only so that host code parses: its functions take any arguments, and its constants have no meaning.
#pragma once
#pragma clang system_header

#define __CUDA_RUNTIME_H__
#define __DRIVER_TYPES_H__
#define CUDART_CB
#define CUDARTAPI

#define RAFTER_HANDLE(name) typedef struct name##_st *name##_t;
#define RAFTER_HOST_CALL(Status, name)                                                                                 \
    template <class... Arguments> Status name(Arguments &&...) { return Status(); }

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
    cudaLimitMallocHeapSize, cudaLimitPrintfFifoSize, cudaStreamCaptureModeGlobal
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
// Clang makes these two calls of a launch.
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes = 0, void *stream = 0);
cudaError_t cudaLaunchKernel(const void *, dim3, dim3, void **, size_t = 0, cudaStream_t = 0);
__host__ __device__ const char *cudaGetErrorString(cudaError_t);
__host__ __device__ const char *cudaGetErrorName(cudaError_t);
}

#define RAFTER_API(name) RAFTER_HOST_CALL(cudaError_t, cuda##name)
RAFTER_API(Malloc) RAFTER_API(MallocHost) RAFTER_API(MallocManaged) RAFTER_API(MallocPitch) RAFTER_API(MallocAsync)
RAFTER_API(HostAlloc) RAFTER_API(HostRegister) RAFTER_API(HostUnregister) RAFTER_API(HostGetDevicePointer)
RAFTER_API(Free) RAFTER_API(FreeHost) RAFTER_API(FreeAsync) RAFTER_API(Memcpy) RAFTER_API(MemcpyAsync)
RAFTER_API(Memcpy2D) RAFTER_API(Memcpy2DAsync) RAFTER_API(MemcpyPeer) RAFTER_API(MemcpyPeerAsync)
RAFTER_API(MemcpyToSymbol) RAFTER_API(MemcpyToSymbolAsync) RAFTER_API(MemcpyFromSymbol)
RAFTER_API(MemcpyFromSymbolAsync) RAFTER_API(Memset) RAFTER_API(MemsetAsync) RAFTER_API(Memset2D) RAFTER_API(MemGetInfo)
RAFTER_API(MemAdvise) RAFTER_API(MemPrefetchAsync) RAFTER_API(GetSymbolAddress) RAFTER_API(DeviceSynchronize)
RAFTER_API(ThreadSynchronize) RAFTER_API(ThreadExit) RAFTER_API(DeviceReset) RAFTER_API(GetLastError)
RAFTER_API(PeekAtLastError) RAFTER_API(SetDevice) RAFTER_API(SetDeviceFlags) RAFTER_API(GetDevice)
RAFTER_API(GetDeviceCount) RAFTER_API(GetDeviceProperties) RAFTER_API(DeviceGetAttribute) RAFTER_API(DeviceSetLimit)
RAFTER_API(DeviceGetLimit) RAFTER_API(DeviceSetCacheConfig) RAFTER_API(DeviceSetSharedMemConfig)
RAFTER_API(DeviceCanAccessPeer) RAFTER_API(DeviceEnablePeerAccess) RAFTER_API(DeviceDisablePeerAccess)
RAFTER_API(EventCreate) RAFTER_API(EventCreateWithFlags) RAFTER_API(EventRecord) RAFTER_API(EventSynchronize)
RAFTER_API(EventQuery) RAFTER_API(EventElapsedTime) RAFTER_API(EventDestroy) RAFTER_API(StreamCreate)
RAFTER_API(StreamCreateWithFlags) RAFTER_API(StreamCreateWithPriority) RAFTER_API(StreamSynchronize)
RAFTER_API(StreamQuery) RAFTER_API(StreamWaitEvent) RAFTER_API(StreamDestroy) RAFTER_API(StreamBeginCapture)
RAFTER_API(StreamEndCapture) RAFTER_API(GraphInstantiate) RAFTER_API(GraphLaunch) RAFTER_API(GraphDestroy)
RAFTER_API(GraphExecDestroy) RAFTER_API(FuncSetAttribute) RAFTER_API(FuncGetAttributes) RAFTER_API(FuncSetCacheConfig)
RAFTER_API(DriverGetVersion) RAFTER_API(RuntimeGetVersion) RAFTER_API(ProfilerStart) RAFTER_API(ProfilerStop)
RAFTER_API(OccupancyMaxActiveBlocksPerMultiprocessor) RAFTER_API(OccupancyMaxPotentialBlockSize)
RAFTER_API(LaunchCooperativeKernel)
