// A vector for large data: aligned for the kernels and, when large, on huge pages. On small pages,
// first touching one costs more than sorting it, and reading it at random is much slower.
#pragma once

#include <cstddef>
#include <vector>

#include "support/aligned.hpp"

namespace tallynet {

template <class T>
struct ArrayAllocator {
  using value_type = T;

  ArrayAllocator() = default;
  template <class U>
  explicit ArrayAllocator(const ArrayAllocator<U>& /*other*/) {}
  bool operator==(const ArrayAllocator&) const = default;

  T* allocate(std::size_t count) {
    const std::size_t bytes = count * sizeof(T);
    return static_cast<T*>(allocate_aligned(bytes, bytes >= kHugePage / 4 ? kHugePage : 64));
  }
  void deallocate(T* memory, std::size_t /*count*/) { free_aligned(memory); }
};

template <class T>
using Array = std::vector<T, ArrayAllocator<T>>;

/// Makes room for `more` entries. Growth is steep, since each move touches fresh pages, while
/// pages that are only reserved cost nothing.
template <class T>
void reserve_more(Array<T>& array, std::size_t more) {
  const auto size = array.size() + more;
  if (size > array.capacity()) array.reserve(size * (size > 1 << 16 && size < 1 << 24 ? 8 : 2));
}

}  // namespace tallynet
