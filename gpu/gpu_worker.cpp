#include "gpu/gpu_worker.hpp"

#include <nvtx3/nvToolsExt.h>

#include "core/base/on_exit.hpp"

namespace cellreel::gpu {

GpuWorker::GpuWorker(const KernelTable& kernels, std::shared_ptr<Device> device, Priority priority)
    : Worker(kernels), device_(std::move(device)) {
  device_->select();
  stream_ = std::make_shared<Stream>(priority);
}

GpuWorker::~GpuWorker() {
  cudaStreamSynchronize(stream());
  for (cudaEvent_t event : events_) cudaEventDestroy(event);
}

std::shared_ptr<void> GpuWorker::allocateBytes(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMallocFromPoolAsync(&memory, greater<std::size_t>(bytes, 1), device_->pool, stream()));
  return {memory, [device = device_, stream = stream_](void* address) { cudaFreeAsync(address, stream->get()); }};
}

Frame GpuWorker::allocate(Size size, PixelType type) {
  return {size, type, Memory::Device, allocateBytes(size.pixels() * bytesPerPixel(type))};
}

void GpuWorker::clear(const Frame& frame) {
  check(cudaMemsetAsync(frame.data(), 0, frame.bytes(), stream()));
}

Frame GpuWorker::allocateZeros(Size words) {
  constexpr std::size_t blockBytes = 1U << 20U;
  constexpr std::size_t alignment = 256;
  const std::size_t bytes = (words.pixels() * sizeof(u32) / alignment + 1) * alignment;
  if (bytes > blockBytes / 2) return Worker::allocateZeros(words);
  if (bytes > zerosLeft_) {
    zeros_ = allocateBytes(blockBytes);
    check(cudaMemsetAsync(zeros_.get(), 0, blockBytes, stream()));
    zerosLeft_ = blockBytes;
  }
  zerosLeft_ -= bytes;
  return {words, PixelType::U32, Memory::Device, {zeros_, static_cast<std::byte*>(zeros_.get()) + zerosLeft_}};
}

Frame GpuWorker::allocateForUpload(Size size, PixelType type) {
  // Pinning is slow and tables differ in length from frame to frame, so they come in few sizes.
  constexpr std::size_t leastBytes = 1U << 16U;
  const std::size_t bytes = greater(size.pixels() * bytesPerPixel(type), leastBytes);
  return {size, type, Memory::Host, device_->pinned->take(size.rows() == 1 ? std::bit_ceil(bytes) : bytes)};
}

Frame GpuWorker::upload(const Frame& frame) {
  if (frame.memory() == Memory::Device) return frame;
  Frame result = allocate(frame.size(), frame.type());
  inTransit_.push_back(frame);
  check(cudaMemcpyAsync(result.data(), frame.data(), frame.bytes(), cudaMemcpyHostToDevice, stream()));
  return result;
}

Frame GpuWorker::uploadOnce(const Frame& frame) {
  constexpr std::size_t mostResident = 4;
  for (const auto& [host, device] : resident_)
    if (host.data() == frame.data()) return device;
  if (resident_.size() == mostResident) resident_.erase(resident_.begin());
  return resident_.emplace_back(frame, upload(frame)).second;
}

void GpuWorker::copy(const Frame& from, const Frame& to) {
  device_->select();
  check(cudaMemcpyAsync(to.data(), from.data(), from.bytes(), cudaMemcpyDeviceToDevice, stream()));
}

Frame GpuWorker::startCopyToHost(const Frame& frame) {
  Frame result = inTransit_.emplace_back(allocateForUpload(frame.size(), frame.type()));
  check(cudaMemcpyAsync(result.data(), frame.data(), frame.bytes(), cudaMemcpyDeviceToHost, stream()));
  return result;
}

Frame GpuWorker::download(const Frame& frame) {
  if (frame.memory() == Memory::Host) return frame;
  Frame result = startCopyToHost(frame);
  finish();
  device_->downloadedImageBytes += frame.bytes();
  return result;
}

Frame GpuWorker::startFetching(const Frame& table) {
  device_->downloadedTableBytes += table.bytes();
  constexpr std::size_t mostForAKernel = 1U << 19U;
  if (table.bytes() > mostForAKernel || bytesPerPixel(table.type()) != sizeof(u32)) return startCopyToHost(table);
  Frame result = inTransit_.emplace_back(allocateForUpload(table.size(), table.type()));
  smallCopies_.emplace_back(table, result);
  return result;
}

void GpuWorker::prepare(std::size_t bytes) {
  std::uint64_t reserved = 0;
  std::uint64_t used = 0;
  check(cudaMemPoolGetAttribute(device_->pool, cudaMemPoolAttrReservedMemCurrent, &reserved));
  check(cudaMemPoolGetAttribute(device_->pool, cudaMemPoolAttrUsedMemCurrent, &used));
  if (reserved < used + bytes) allocateBytes(bytes);
}

int GpuWorker::mark() {
  if (marksUsed_ == events_.size()) {
    cudaEvent_t event = nullptr;
    device_->select();
    check(cudaEventCreate(&event));
    events_.push_back(event);
  }
  check(cudaEventRecord(events_[marksUsed_], stream()));
  return static_cast<int>(marksUsed_++);
}

double GpuWorker::elapsedMs(int fromMark, int toMark) {
  float ms = 0;
  check(cudaEventElapsedTime(&ms, events_[fromMark], events_[toMark]));
  return ms;
}

void GpuWorker::finish() {
  startSmallCopies();
  check(cudaStreamSynchronize(stream()));
  inTransit_.clear();
}

void GpuWorker::forEachBand(Size size, double stepsPerPixel, int rowMultiple,
                            const std::function<void(int, int)>& launchBand) {
  constexpr double stepsPerMultiprocessor = 1e9;  // about 10 ms
  const double fitting = stepsPerMultiprocessor * multiprocessors() / (stepsPerPixel * size.width);
  const int rows = divideUp(static_cast<int>(clamped<double>(fitting, 1, size.height)), rowMultiple) * rowMultiple;
  for (int top = 0; top < size.height; top += rows) {
    if (top > 0) finish();
    throwIfStopped(stopToken());
    launchBand(top, lesser(rows, size.height - top));
  }
}

void GpuWorker::execute(const std::function<void()>& work) {
  device_->select();
  nvtxRangePushA("cellreel operation");
  const OnExit range([] { nvtxRangePop(); });
  work();
}

}  // namespace cellreel::gpu
