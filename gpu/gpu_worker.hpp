#pragma once

#include <cuda_fp16.h>

#include <array>
#include <set>

#include "core/compute/worker.hpp"
#include "gpu/device.hpp"

namespace cellreel::gpu {

constexpr int warpLanes = 32;
constexpr unsigned wholeWarp = 0xFFFFFFFFU;

#ifdef __CUDACC__
template <class Body>
__global__ void visitPixels(int width, int rows, int rowsPerThread, Body body) {
  const auto x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const auto top = static_cast<int>((blockIdx.y * blockDim.y + threadIdx.y) * rowsPerThread);
  if (x >= width) return;
#pragma unroll 1
  for (int y = top; y < lesser(top + rowsPerThread, rows); ++y) body(x, y);
}

constexpr int rowsFilledTogether = 8;

/// `out` is flat.
template <class T, class Rule>
__global__ void fillRows(View<T> out, Rule rule) {
  const auto x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const auto top = static_cast<int>(blockIdx.y * rowsFilledTogether);
  if (x >= out.size.width) return;
  T values[rowsFilledTogether];
#pragma unroll
  for (int i = 0; i < rowsFilledTogether; ++i) values[i] = rule(x, lesser(top + i, out.size.height - 1));
#pragma unroll
  for (int i = 0; i < rowsFilledTogether; ++i)
    if (top + i < out.size.height) out(x, top + i) = values[i];
}
#endif

/// One CUDA stream. Frames come from the device's pool, and go back in stream order: first to the worker's own.
class GpuWorker final : public Worker {
 public:
  GpuWorker(const KernelTable& kernels, std::shared_ptr<Device> device, Priority priority);
  GpuWorker(const GpuWorker&) = delete;
  GpuWorker& operator=(const GpuWorker&) = delete;
  ~GpuWorker() override;

  Frame allocate(Size size, PixelType type) override;
  void clear(const Frame& frame) override;
  Frame allocateForUpload(Size size, PixelType type) override;
  Frame upload(const Frame& frame) override;
  Frame uploadOnce(const Frame& frame) override;
  void copy(const Frame& from, const Frame& to) override;
  Frame download(const Frame& frame) override;
  void prepare(std::size_t bytes) override;
  int mark() override;
  double elapsedMs(int fromMark, int toMark) override;
  void forgetMarks() override { marksUsed_ = 0; }
  void finish() override;
  void finishQuietly() noexcept override { card().attempt(CELLREEL_DRIVER(cuStreamSynchronize), stream()); }
  Worker& helper(int number) override;
  std::uintptr_t streamHandle() const override { return std::bit_cast<std::uintptr_t>(stream()); }

  static constexpr bool isGpu = true;
  using TensorNumber = __half;

  CUstream stream() const { return stream_->get(); }
  /// What each of so many blocks may have, if they are to run on one multiprocessor together.
  std::size_t sharedBytesForEachOf(int blocks) const {
    return device_->sharedBytesOfAMultiprocessor / blocks - device_->sharedBytesOfTheDriver;
  }
  int multiprocessors() const { return device_->multiprocessors; }
  std::shared_ptr<void> allocateBytes(std::size_t bytes);

  struct Launch {
    Size blocks;
    Size threads;
    std::size_t sharedBytes = 0;
  };

  template <class... Parameters>
  void launch(void (*kernel)(Parameters...), Launch shape, std::type_identity_t<Parameters>... values) {
    std::array<void*, sizeof...(values)> arguments{&values...};
    launchWith(reinterpret_cast<const void*>(kernel), shape, arguments.data());
  }

  /// For a kernel that may take more than 48 KB. It is always given the same number.
  void allowSharedBytes(auto* kernel, std::size_t bytes) {
    if (!allowed_.insert(reinterpret_cast<const void*>(kernel)).second) return;
    card().call(CELLREEL_DRIVER(cuFuncSetAttribute), card().functionOf(reinterpret_cast<const void*>(kernel)),
                CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, static_cast<int>(bytes));
  }

  /// How many blocks the card runs at once.
  int blocksAtOnce(auto* kernel, int threads) {
    int ofEach = 0;
    card().call(CELLREEL_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor), &ofEach,
                card().functionOf(reinterpret_cast<const void*>(kernel)), threads, 0);
    return ofEach * multiprocessors();
  }

#ifdef __CUDACC__
  /// Calls `body(x, y)` for each pixel.
  template <class Body>
  void forEachPixel(Size size, const Body& body) {
    if (size.pixels() == 0) return;
    const Size threads = size.rows() == 1 ? Size{256, 1} : Size{64, 4};
    // Starting a block takes longer than a simple pixel, so threads take more rows once there are blocks enough.
    constexpr int mostBlocks = 65535;
    const int rows = greater(static_cast<int>(clamped<std::size_t>(size.pixels() / 4096 / multiprocessors(), 1, 4)),
                             divideUp(size.rows(), mostBlocks * threads.height));
    launch(visitPixels<Body>,
           {{divideUp(size.width, threads.width), divideUp(size.rows(), threads.height * rows)}, threads}, size.width,
           size.rows(), rows, body);
  }

  /// Sets each pixel to `rule(x, y)`. Since a rule writes nothing, the loads of several pixels can overlap.
  template <class T, class Rule>
  void fill(View<T> out, const Rule& rule) {
    constexpr int threads = 128;
    launch(fillRows<T, Rule>,
           {{divideUp(out.size.width, threads), divideUp(out.size.rows(), rowsFilledTogether)}, {threads, 1}},
           View<T>{out.data, {out.size.width, out.size.rows()}}, rule);
  }
#endif

  /// Splits heavy work into runs of rows, so that it can be cancelled and does not freeze the desktop.
  void forEachBand(Size size, double stepsPerPixel, int rowMultiple,
                   const std::function<void(int top, int rows)>& launchBand);

 protected:
  void execute(const std::function<void()>& work) override;
  Frame send(const Frame& table) override;
  Frame startFetching(const Frame& table) override;
  Frame allocateZeros(Size words) override;

 private:
  Card& card() const { return device_->card; }
  void launchWith(const void* kernel, Launch shape, void** arguments);
  Frame startCopyToHost(const Frame& frame);
  /// From each first table to its second by one kernel, which follows another much sooner than the copy engine would.
  void startSmallCopies(const std::vector<std::pair<Frame, Frame>>& waiting);

  std::shared_ptr<Device> device_;
  Priority priority_;
  std::shared_ptr<Stream> stream_;
  std::shared_ptr<BufferPool> buffers_;
  std::mutex helping_;
  std::map<int, std::unique_ptr<GpuWorker>> helpers_;
  /// The driver is slow to tell a kernel that is running elsewhere what it knows already.
  std::set<const void*> allowed_;
  std::vector<CUevent> events_;
  std::size_t marksUsed_ = 0;
  /// Host frames that a queued copy reads or writes.
  std::vector<Frame> inTransit_;
  /// Tables of 32-bit words, and where on the host they go at the next `finish`.
  std::vector<std::pair<Frame, Frame>> smallCopies_;
  /// Small tables are cut from this, so that many share one allocation and one clearing.
  std::shared_ptr<void> zeros_;
  std::size_t zerosLeft_ = 0;
  /// Host frames and their copies, the latest last.
  std::vector<std::pair<Frame, Frame>> resident_;
};

/// The number of blocks of `block` that cover `size`. Each slice has its own.
constexpr Size blocksOver(Size size, Size block) {
  return {divideUp(size.width, block.width), divideUp(size.height, block.height), size.depth};
}

}  // namespace cellreel::gpu
