// How large a file may claim to be.
#pragma once

#include <cstddef>
#include <string>

#include "support/text.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::formats {

/// The entries of one table in a file.
constexpr double kMostEntries = 1 << 30;

/// The entries that a small input may expand to, in one file: those that default rows and
/// deterministic nodes fill in when it is read, and those that gates become when it is written.
constexpr double kMostImpliedEntries = 1 << 25;

/// The bytes of a name that holds marks or spaces and yet has no quotes.
constexpr std::size_t kLongestBareName = 1000;

/// Throws TooLarge for the node that takes the file past kMostImpliedEntries.
[[noreturn]] inline void refuse_implied(const std::string& where, const std::string& node,
                                        double entries) {
  throw TooLarge(where + (where.empty() ? "" : ": ") + "with the table of " + in_quotes(node) +
                     ", at least " + number_text(entries) +
                     " entries are not written out in the file; the limit is " +
                     number_text(kMostImpliedEntries),
                 entries, kMostImpliedEntries, {node});
}

}  // namespace tallynet::formats
