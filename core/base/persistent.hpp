#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "core/base/cache.hpp"
#include "core/base/store.hpp"

// Entries of a cache that outlast the program, if the cache has a store. Their types list their fields in `serialize`.
namespace cellreel {

template <class T>
std::shared_ptr<const T> findPersistent(Cache& cache, Key key) {
  if (auto known = cache.find<T>(key)) return known;
  auto bytes = cache.store() != nullptr ? cache.store()->read(key) : std::nullopt;
  if (!bytes) return nullptr;
  const std::size_t size = bytes->size();
  const auto value = std::make_shared<T>();
  std::istringstream stream(std::move(*bytes));
  cereal::BinaryInputArchive{stream}(*value);
  cache.keep(key, value, size);
  return value;
}

template <class T>
std::shared_ptr<const T> keepPersistent(Cache& cache, Key key, T value, std::size_t bytes) {
  auto shared = std::make_shared<const T>(std::move(value));
  cache.keep(key, shared, bytes);
  if (cache.store() == nullptr) return shared;
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(*shared);
  cache.store()->write(key, stream.view());
  return shared;
}

}  // namespace cellreel
