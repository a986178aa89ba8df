#pragma once

#include <functional>
#include <map>
#include <span>
#include <stop_token>
#include <typeindex>
#include <vector>

#include "core/base/error.hpp"
#include "core/compute/frame.hpp"

namespace cellreel {

class Worker;

/// An operation is a struct of arguments. It yields a frame unless it declares another `Result`.
template <class Op>
struct ResultOf {
  using Type = Frame;
};

template <class Op>
  requires requires { typename Op::Result; }
struct ResultOf<Op> {
  using Type = typename Op::Result;
};

template <class... Ops>
struct OpList {};

/// One backend's code for each operation.
class KernelTable {
 public:
  using Kernel = std::function<void(Worker&, const void* op, void* result)>;

  template <class Op, class BackendWorker>
  void add(typename ResultOf<Op>::Type (*kernel)(BackendWorker&, const Op&)) {
    kernels_[typeid(Op)] = [kernel](Worker& worker, const void* op, void* result) {
      *static_cast<typename ResultOf<Op>::Type*>(result) =
          kernel(static_cast<BackendWorker&>(worker), *static_cast<const Op*>(op));
    };
  }

  void add(auto kernel, auto next, auto... more) {
    add(kernel);
    add(next, more...);
  }

  /// Adds operations that bring their own code, written once over the backend's `forEachPixel`.
  template <class BackendWorker, class... Ops>
  void addPortable(OpList<Ops...> /*ops*/) {
    (add<Ops, BackendWorker>([](BackendWorker& worker, const Ops& op) { return op.run(worker); }), ...);
  }

  const std::map<std::type_index, Kernel>& kernels() const { return kernels_; }

 private:
  std::map<std::type_index, Kernel> kernels_;
};

/// A table in host memory.
template <class T>
class HostTable {
 public:
  HostTable() = default;
  explicit HostTable(Frame table) : table_(std::move(table)) {}
  std::span<const T> values() const { return table_.values<const T>(); }
  const T& operator[](std::size_t index) const { return table_.data<const T>()[index]; }

 private:
  Frame table_;
};

/// One thread's access to a backend: a CUDA stream or a share of the CPU's threads.
/// Work may still be running when a call returns. Until `finish`, results are good for this worker only, and the
/// caller keeps alive any input that another worker allocated.
class Worker {
 public:
  explicit Worker(const KernelTable& kernels) : kernels_(kernels) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  virtual ~Worker() = default;

  template <class Op>
  typename ResultOf<Op>::Type run(const Op& op) {
    throwIfStopped(stop_);
    typename ResultOf<Op>::Type result;
    execute([&] { kernels_.kernels().at(typeid(Op))(*this, &op, &result); });
    return result;
  }

  virtual Frame allocate(Size size, PixelType type) = 0;
  virtual void clear(const Frame& frame) = 0;
  /// Host memory that `upload` moves fastest.
  virtual Frame allocateForUpload(Size size, PixelType type) = 0;
  virtual Frame upload(const Frame& frame) = 0;
  /// For a small frame that every frame's work needs again, such as a network's weights.
  virtual Frame uploadOnce(const Frame& frame) { return upload(frame); }
  /// Both lie in the backend's memory, and have as many bytes.
  virtual void copy(const Frame& from, const Frame& to) = 0;
  /// Waits for the frame and returns it in host memory.
  virtual Frame download(const Frame& frame) = 0;

  /// Tables are small arrays of any plain type, such as histograms, held as frames. This one is to be overwritten.
  template <class T>
  Frame allocateUnsetTable(int count) {
    return allocate(sizeOfTable<T>(count), PixelType::U32);
  }

  /// It starts as zeros.
  template <class T>
  Frame allocateTable(int count) {
    return allocateZeros(sizeOfTable<T>(count));
  }

  template <class T>
  Frame uploadTable(const std::vector<T>& values) {
    const Frame table =
        allocateForUpload({static_cast<int>(std::span(values).size_bytes() / sizeof(u32)), 1}, PixelType::U32);
    std::memcpy(table.data(), values.data(), table.bytes());
    return send(table);
  }

  /// Its values are there after `finish`, so that several tables can share one wait. Until then it must not change.
  template <class T>
  HostTable<T> fetchTable(const Frame& table) {
    return HostTable<T>(startFetching(table));
  }

  /// Waits for the table.
  template <class T>
  std::vector<T> readTable(const Frame& table) {
    const HostTable<T> fetched = fetchTable<T>(table);
    finish();
    return {fetched.values().begin(), fetched.values().end()};
  }

  /// Grows the backend's memory pool ahead of timed work, and keeps up to so much for this worker.
  virtual void prepare(std::size_t /*bytes*/) {}
  /// Marks this point in the work, for `elapsedMs` after `finish`.
  virtual int mark() = 0;
  virtual double elapsedMs(int fromMark, int toMark) = 0;
  virtual void forgetMarks() = 0;
  virtual void finish() = 0;
  /// For destructors. A failure shows again at the next `finish`.
  virtual void finishQuietly() noexcept {}

  /// A worker for one of the tasks of `sideBySide`. It lasts as long as this one.
  virtual Worker& helper(int /*number*/) { return *this; }

  /// The CUDA stream, by which another library can order its work before this worker's; 0 on the CPU.
  virtual std::uintptr_t streamHandle() const { return 0; }

  void setStopToken(std::stop_token stop) { stop_ = std::move(stop); }
  const std::stop_token& stopToken() const { return stop_; }

 protected:
  const KernelTable& kernels() const { return kernels_; }
  virtual void execute(const std::function<void()>& work) = 0;
  /// `table` is from `allocateForUpload`.
  virtual Frame send(const Frame& table) { return upload(table); }
  virtual Frame startFetching(const Frame& table) = 0;
  virtual Frame allocateZeros(Size words) {
    Frame table = allocate(words, PixelType::U32);
    clear(table);
    return table;
  }

 private:
  template <class T>
  static Size sizeOfTable(int count) {
    static_assert(sizeof(T) % sizeof(u32) == 0);
    constexpr std::size_t words = sizeof(T) / bytesPerPixel(PixelType::U32);
    return {count * static_cast<int>(words), 1};
  }

  const KernelTable& kernels_;
  std::stop_token stop_;
};

/// Runs tasks that each leave most of a GPU idle at the same time. They may read what `worker` has made, and it may
/// read what they have.
void sideBySide(Worker& worker, int count, const std::function<void(Worker&, int task)>& work);

/// A new frame whose pixels are `rule(x, y)`. `worker` is a backend's own.
template <class T, class W, class Rule>
Frame filled(W& worker, Size size, const Rule& rule) {
  Frame result = worker.allocate(size, pixelTypeOf<T>);
  worker.fill(result.view<T>(), rule);
  return result;
}

template <class Body>
struct VoxelVisitor {
  Size size;
  Body body;
  CELLREEL_PORTABLE auto operator()(int x, int row) const {
    const int z = size.sliceOfRow(row);
    return body(x, row - z * size.height, z);
  }
};

/// Turns `body(x, y, z)` into one that `forEachPixel` and `filled` take.
template <class Body>
VoxelVisitor<Body> byVoxel(Size size, const Body& body) {
  return {size, body};
}

template <class Body>
struct FlatVisitor {
  Body body;
  CELLREEL_PORTABLE void operator()(int x, int y) const { body(x, y, 0); }
};

/// Calls `body(x, y, z)`. A flat frame gets code of its own, in which z costs nothing.
template <class W, class Body>
void forEachVoxel(W& worker, Size size, const Body& body) {
  if (size.isVolume())
    worker.forEachPixel(size, byVoxel(size, body));
  else
    worker.forEachPixel(size, FlatVisitor<Body>{body});
}

/// A copy in ordinary host memory, which may be kept for long and written to.
inline Frame keptOnHost(Worker& worker, const Frame& frame) {
  Frame copy = Frame::onHost(frame.size(), frame.type());
  std::memcpy(copy.data(), worker.download(frame).data(), frame.bytes());
  return copy;
}

}  // namespace cellreel
