#include "gpu/gpu_worker.hpp"

#include <nvtx3/nvToolsExt.h>

#include "core/base/on_exit.hpp"

namespace cellreel::gpu {

namespace {

constexpr std::size_t mostForAKernel = 1U << 19U;
/// Kept beside the working set, which counts only frames.
constexpr std::size_t bytesForTables = std::size_t{32} << 20U;

std::shared_ptr<void> allocateOn(const std::shared_ptr<Device>& device, const std::shared_ptr<Stream>& stream,
                                 std::size_t bytes) {
  CUdeviceptr memory = 0;
  device->card.call(CELLREEL_DRIVER(cuMemAllocFromPoolAsync), &memory, bytes, device->pool, stream->get());
  return {std::bit_cast<void*>(memory), [device, stream](void* address) {
            device->card.attempt(CELLREEL_DRIVER(cuMemFreeAsync), addressOf(address), stream->get());
          }};
}

}  // namespace

GpuWorker::GpuWorker(const KernelTable& kernels, std::shared_ptr<Device> device, Priority priority)
    : Worker(kernels), device_(std::move(device)), priority_(priority) {
  stream_ = std::make_shared<Stream>(card(), priority);
  buffers_ = std::make_shared<BufferPool>(
      [device = device_, stream = stream_](std::size_t bytes) { return allocateOn(device, stream, bytes); },
      bytesForTables);
}

GpuWorker::~GpuWorker() {
  buffers_->beginRound(0);
  card().attempt(CELLREEL_DRIVER(cuStreamSynchronize), stream());
  for (CUevent event : events_) card().attempt(CELLREEL_DRIVER(cuEventDestroy), event);
}

std::shared_ptr<void> GpuWorker::allocateBytes(std::size_t bytes) {
  // Tables differ in length from frame to frame, so they come in four sizes to the octave.
  constexpr std::size_t largestRounded = 2U << 20U;
  if (const std::size_t step = greater<std::size_t>(std::bit_floor(bytes) / 4, 512); bytes < largestRounded)
    bytes = greater<std::size_t>((bytes + step - 1) / step, 1) * step;
  try {
    return buffers_->take(bytes);
  } catch (const GpuMemoryError&) {
    buffers_->beginRound(0);
    return buffers_->take(bytes);
  }
}

Worker& GpuWorker::helper(int number) {
  const std::scoped_lock lock(helping_);
  auto& own = helpers_[number];
  if (!own) own = std::make_unique<GpuWorker>(kernels(), device_, priority_);
  own->setStopToken(stopToken());
  return *own;
}

Frame GpuWorker::allocate(Size size, PixelType type) {
  return {size, type, Memory::Device, allocateBytes(size.pixels() * bytesPerPixel(type))};
}

void GpuWorker::clear(const Frame& frame) {
  card().call(CELLREEL_DRIVER(cuMemsetD8Async), addressOf(frame.data()), 0, frame.bytes(), stream());
}

Frame GpuWorker::allocateZeros(Size words) {
  constexpr std::size_t blockBytes = 1U << 20U;
  constexpr std::size_t alignment = 256;
  const std::size_t bytes = (words.pixels() * sizeof(u32) / alignment + 1) * alignment;
  if (bytes > blockBytes / 2) return Worker::allocateZeros(words);
  if (bytes > zerosLeft_) {
    zeros_ = allocateBytes(blockBytes);
    card().call(CELLREEL_DRIVER(cuMemsetD8Async), addressOf(zeros_.get()), 0, blockBytes, stream());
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
  card().call(CELLREEL_DRIVER(cuMemcpyHtoDAsync), addressOf(result.data()), frame.data(), frame.bytes(), stream());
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
  card().call(CELLREEL_DRIVER(cuMemcpyDtoDAsync), addressOf(to.data()), addressOf(from.data()), from.bytes(), stream());
}

Frame GpuWorker::startCopyToHost(const Frame& frame) {
  Frame result = inTransit_.emplace_back(allocateForUpload(frame.size(), frame.type()));
  card().call(CELLREEL_DRIVER(cuMemcpyDtoHAsync), result.data(), addressOf(frame.data()), frame.bytes(), stream());
  return result;
}

Frame GpuWorker::download(const Frame& frame) {
  if (frame.memory() == Memory::Host) return frame;
  Frame result = startCopyToHost(frame);
  finish();
  device_->downloadedImageBytes += frame.bytes();
  return result;
}

Frame GpuWorker::send(const Frame& table) {
  if (table.bytes() > mostForAKernel) return upload(table);
  Frame result = allocate(table.size(), table.type());
  startSmallCopies({{inTransit_.emplace_back(table), result}});
  return result;
}

Frame GpuWorker::startFetching(const Frame& table) {
  device_->downloadedTableBytes += table.bytes();

  if (table.bytes() > mostForAKernel || bytesPerPixel(table.type()) != sizeof(u32)) return startCopyToHost(table);
  Frame result = inTransit_.emplace_back(allocateForUpload(table.size(), table.type()));
  smallCopies_.emplace_back(table, result);
  return result;
}

void GpuWorker::prepare(std::size_t bytes) {
  const std::size_t idle = buffers_->beginRound(bytes + bytesForTables);
  if (idle >= bytes) return;
  std::uint64_t reserved = 0;
  std::uint64_t used = 0;
  card().call(CELLREEL_DRIVER(cuMemPoolGetAttribute), device_->pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &reserved);
  card().call(CELLREEL_DRIVER(cuMemPoolGetAttribute), device_->pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used);
  if (reserved < used + bytes - idle) allocateOn(device_, stream_, bytes - idle);
}

int GpuWorker::mark() {
  if (marksUsed_ == events_.size()) {
    CUevent event = nullptr;
    card().call(CELLREEL_DRIVER(cuEventCreate), &event, CU_EVENT_DEFAULT);
    events_.push_back(event);
  }
  card().call(CELLREEL_DRIVER(cuEventRecord), events_[marksUsed_], stream());
  return static_cast<int>(marksUsed_++);
}

double GpuWorker::elapsedMs(int fromMark, int toMark) {
  float ms = 0;
  // By its old name, since newer toolkits ask for a version that older drivers lack.
  static const auto elapsed = reinterpret_cast<decltype(&cuEventElapsedTime)>(findInDriver("cuEventElapsedTime"));
  card().call(elapsed, &ms, events_[fromMark], events_[toMark]);
  return ms;
}

void GpuWorker::finish() {
  startSmallCopies(std::exchange(smallCopies_, {}));
  card().call(CELLREEL_DRIVER(cuStreamSynchronize), stream());
  inTransit_.clear();
}

void GpuWorker::launchWith(const void* kernel, Launch shape, void** arguments) {
  const auto [blocks, threads, sharedBytes] = shape;
  card().call(CELLREEL_DRIVER(cuLaunchKernel), card().functionOf(kernel), blocks.width, blocks.height, blocks.depth,
              threads.width, threads.height, 1, sharedBytes, stream(), arguments, nullptr);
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
  nvtxRangePushA("cellreel operation");
  const OnExit range([] { nvtxRangePop(); });
  work();
}

}  // namespace cellreel::gpu
