#pragma once

#include <cstddef>
#include <utility>

#include "core/base/portable.hpp"

// Branch-free medians on any value with a minimum and maximum: SIMD vectors, packed pairs or scalars.
// `Order::sort(a, b)` leaves the lesser in a. The compiler drops the halves whose results go unused.
namespace cellreel::network {

template <class Order, class V>
CELLREEL_PORTABLE inline void sort3(V& a, V& b, V& c) {
  Order::sort(a, b);
  Order::sort(b, c);
  Order::sort(a, b);
}

template <class V>
struct Sorted3 {
  V low, middle, high;
};

template <class Order, class V>
CELLREEL_PORTABLE inline void medianOf9(Sorted3<V> a, Sorted3<V> b, Sorted3<V> c, V& median) {
  sort3<Order>(a.low, b.low, c.low);
  sort3<Order>(a.middle, b.middle, c.middle);
  sort3<Order>(a.high, b.high, c.high);
  sort3<Order>(c.low, b.middle, a.high);
  median = b.middle;
}

template <class Order, class V>
CELLREEL_PORTABLE inline void sort9(V (&v)[9]) {
  // With rows and then columns of the 3×3 square sorted, seven more exchanges finish it.
  sort3<Order>(v[0], v[1], v[2]);
  sort3<Order>(v[3], v[4], v[5]);
  sort3<Order>(v[6], v[7], v[8]);
  sort3<Order>(v[0], v[3], v[6]);
  sort3<Order>(v[1], v[4], v[7]);
  sort3<Order>(v[2], v[5], v[8]);
  Order::sort(v[1], v[3]);
  Order::sort(v[5], v[7]);
  Order::sort(v[2], v[6]);
  Order::sort(v[4], v[6]);
  Order::sort(v[2], v[4]);
  Order::sort(v[2], v[3]);
  Order::sort(v[5], v[6]);
}

/// Batcher's odd-even merge of slots 0-15 with 16-31. Slots before 7 and after 24 stand for infinities and are skipped.
template <class Order, int First, int Step, class V>
CELLREEL_PORTABLE inline void mergeNines(V (&v)[18]) {
  if constexpr (Step < 16) {
    mergeNines<Order, First, 2 * Step>(v);
    mergeNines<Order, First + Step, 2 * Step>(v);
  }
  constexpr int start = Step < 16 ? First + Step : First;
  CELLREEL_UNROLL
  for (int slot = start; slot + Step <= 24; slot += 2 * Step)
    if (slot >= 7) Order::sort(v[slot - 7], v[slot + Step - 7]);
}

/// The median of a sorted 18 and a sorted 9: the least, over all ways to take 14, of the greatest taken.
template <class Order, class V>
CELLREEL_PORTABLE inline void medianOf27(const V (&eighteen)[18], const V (&nine)[9], V& median) {
  median = eighteen[13];
  CELLREEL_UNROLL
  for (int taken = 0; taken < 9; ++taken) {
    V low = nine[taken];
    V high = eighteen[12 - taken];
    Order::sort(low, high);
    Order::sort(median, high);
  }
}

/// Two 3×3×3 medians, one above the other, from four sorted rows of 9. They share the merge of the middle two.
template <class Order, class V>
CELLREEL_PORTABLE inline void twoMediansOf27(const V (&a)[9], const V (&b)[9], const V (&c)[9], const V (&d)[9],
                                             V& upper, V& lower) {
  V shared[18] = {b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7], b[8],
                  c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7], c[8]};
  mergeNines<Order, 0, 1>(shared);
  medianOf27<Order>(shared, a, upper);
  medianOf27<Order>(shared, d, lower);
}

}  // namespace cellreel::network
