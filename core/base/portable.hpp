#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

// Marks code that both backends compile, so that they cannot disagree about it.
#ifdef __CUDACC__
#define CELLREEL_PORTABLE __host__ __device__
#else
#define CELLREEL_PORTABLE
#endif

#if defined(__CUDA_ARCH__)
#define CELLREEL_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define CELLREEL_UNROLL
#else
#define CELLREEL_UNROLL _Pragma("GCC unroll 16")
#endif

namespace cellreel {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = unsigned long long;  // the spelling that CUDA's atomics take
using i64 = std::int64_t;

template <class T>
CELLREEL_PORTABLE constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
CELLREEL_PORTABLE constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

template <class T>
CELLREEL_PORTABLE constexpr T clamped(T value, T low, T high) {
  return lesser(greater(value, low), high);
}

CELLREEL_PORTABLE constexpr int divideUp(int value, int divisor) {
  return (value + divisor - 1) / divisor;
}

/// Mirrors an index into 0..size-1, repeating the edge: ... 1 0 | 0 1 2 | 2 1 ...
CELLREEL_PORTABLE constexpr int mirrored(int index, int size) {
  if (index >= 0 && index < size) return index;
  const int folded = (index < 0 ? -index - 1 : index) % (2 * size);
  return folded < size ? folded : 2 * size - 1 - folded;
}

/// An integer that sorts as the finite float does.
CELLREEL_PORTABLE inline u32 orderedKey(float value) {
  u32 bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return (bits >> 31U) != 0 ? ~bits : bits | 0x80000000U;
}

CELLREEL_PORTABLE inline float fromOrderedKey(u32 key) {
  const u32 bits = (key >> 31U) != 0 ? key & 0x7FFFFFFFU : ~key;
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/// A well-mixed hash, for noise and sample positions that must not depend on the order of work.
CELLREEL_PORTABLE constexpr u64 mixBits(u64 value) {
  value = (value ^ (value >> 30U)) * 0xBF58476D1CE4E5B9ULL;
  value = (value ^ (value >> 27U)) * 0x94D049BB133111EBULL;
  return value ^ (value >> 31U);
}

/// Integers only: their sums do not depend on the order of threads. Returns the value before.
template <class T>
CELLREEL_PORTABLE T addAtomically(T* target, T amount) {
#ifdef __CUDA_ARCH__
  return atomicAdd(target, amount);
#else
  return std::atomic_ref<T>(*target).fetch_add(amount, std::memory_order_relaxed);
#endif
}

template <class T>
CELLREEL_PORTABLE void raiseAtomically(T* target, T value) {
#ifdef __CUDA_ARCH__
  atomicMax(target, value);
#else
  const std::atomic_ref<T> shared(*target);
  T seen = shared.load(std::memory_order_relaxed);
  while (seen < value && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
#endif
}

/// For a word that other threads may be writing.
template <class T>
CELLREEL_PORTABLE T loadShared(T& word) {
#ifdef __CUDA_ARCH__
  return static_cast<volatile T&>(word);
#else
  return std::atomic_ref(word).load(std::memory_order_relaxed);
#endif
}

CELLREEL_PORTABLE inline void storeShared(u32& word, u32 value) {
#ifdef __CUDA_ARCH__
  static_cast<volatile u32&>(word) = value;
#else
  std::atomic_ref(word).store(value, std::memory_order_relaxed);
#endif
}

/// Stores `value` only if the word still holds `expected`, and says whether it did.
template <class T>
CELLREEL_PORTABLE bool replaceShared(T& word, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  return atomicCAS(&word, expected, value) == expected;
#else
  return std::atomic_ref(word).compare_exchange_strong(expected, value, std::memory_order_relaxed);
#endif
}

CELLREEL_PORTABLE inline int bitsSet(u32 bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return std::popcount(bits);
#endif
}

/// The place of the highest bit that is set, or -1.
CELLREEL_PORTABLE inline int highestBit(u32 bits) {
#ifdef __CUDA_ARCH__
  return 31 - __clz(bits);
#else
  return 31 - std::countl_zero(bits);
#endif
}

}  // namespace cellreel
