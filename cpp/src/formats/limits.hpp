// How large a file may claim to be.
#pragma once

#include <cstddef>
#include <string>

#include "network/model/messages.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::formats {

/// The entries of one table in a file.
constexpr double kMostEntries = 1 << 30;

/// The entries of one file that come from nowhere: those that default rows and deterministic nodes
/// fill in when it is read, and those that gates expand to when it is written.
constexpr double kMostImpliedEntries = 1 << 25;

/// The bytes of a name that holds marks or spaces and yet has no quotes.
constexpr std::size_t kLongestBareName = 1000;

/// Throws TooLarge for a table past kMostEntries. `where` describes the table.
[[noreturn]] inline void refuse_table(const std::string& where, double entries) {
  throw TooLarge(where + " has " + number_text(entries) + " entries; the limit is " +
                     number_text(kMostEntries),
                 entries, kMostEntries);
}

/// Throws TooLarge for a node with which the file is past kMostImpliedEntries.
[[noreturn]] inline void refuse_implied(const std::string& where, const std::string& node,
                                        double entries) {
  throw TooLarge(where + (where.empty() ? "" : ": ") + "with the table of " + in_quotes(node) +
                     ", at least " + number_text(entries) +
                     " entries are not written out in the file; the limit is " +
                     number_text(kMostImpliedEntries),
                 entries, kMostImpliedEntries, {node});
}

}  // namespace tallynet::formats
