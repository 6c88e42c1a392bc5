// The counts of a table of cases: directly for complete rows, and by inference for the others.
#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <unordered_map>
#include <utility>

#include "learning/columns.hpp"
#include "network/model/checks.hpp"
#include "support/context.hpp"
#include "support/random.hpp"
#include "tallynet/learning.hpp"
#include "tallynet/parameters.hpp"

namespace tallynet {

namespace {

using learning::Column;

constexpr std::size_t kRowsAtOnce = 2048;

/// Calls visit(row, entry of the table) for the rows from `first` to `end`. A gap reads as state 0.
template <class Visit>
void for_each_entry(const Model& model, const Factor& table, const std::vector<Column>& columns,
                    std::size_t first, std::size_t end, Visit visit) {
  std::array<std::uint32_t, kRowsAtOnce> entries;
  for (; first < end; first += kRowsAtOnce) {
    const std::size_t rows = std::min(kRowsAtOnce, end - first);
    entries.fill(0);
    for (const int variable : table.scope) {
      const std::uint32_t size = model.variables()[variable].states.size();
      const std::int32_t* const states = &columns[variable].states[first];
      for (std::size_t i = 0; i < rows; ++i)
        entries[i] = entries[i] * size + std::max(states[i], 0);
    }
    for (std::size_t i = 0; i < rows; ++i) visit(first + i, entries[i]);
  }
}

/// The rows that have some weight and need inference.
std::vector<std::size_t> incomplete_rows(const Network& network, const std::vector<Column>& columns,
                                         std::span<const double> weights) {
  const bool all = std::ranges::any_of(network.factors(), [](auto& f) { return bool(f.gate); }) ||
                   !std::ranges::all_of(columns, &Column::observed);
  std::vector<std::int32_t> gaps(weights.size(), all ? -1 : 0);
  for (const Column& column : columns) {
    if (all || !column.has_gaps) continue;
    for (std::size_t row = 0; row < gaps.size(); ++row) gaps[row] |= column.states[row];
  }
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < gaps.size(); ++row) {
    if (gaps[row] < 0 && weights[row] > 0) rows.push_back(row);
  }
  return rows;
}

/// Lists `rows` as the result's other rows, with equal rows merged, and sets their `weights` to 0.
void set_aside(const std::vector<std::size_t>& rows, const std::vector<Column>& columns,
               std::span<double> weights, CompleteCounts& result) {
  std::vector<std::uint64_t> hashes(rows.size());
  for (const Column& column : columns) {
    for (std::size_t i = 0; i < rows.size() && column.observed; ++i) {
      hashes[i] = scramble(hashes[i] + column.states[rows[i]] + 2);
    }
  }
  const auto are_equal = [&](std::size_t first, std::size_t second) {
    return std::ranges::all_of(columns, [&](const Column& column) {
      return !column.observed || column.states[first] == column.states[second];
    });
  };
  std::unordered_map<std::uint64_t, std::size_t> listed(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double weight = std::exchange(weights[rows[i]], 0);
    const auto [like, is_new] = listed.try_emplace(hashes[i], result.other_rows.size());
    if (!is_new && are_equal(result.other_rows[like->second], rows[i])) {
      result.other_weights[like->second] += weight;
    } else {
      result.other_rows.push_back(rows[i]);
      result.other_weights.push_back(weight);
    }
  }
}

void refuse_impossible_rows(const Network& network, const std::vector<Column>& columns,
                            std::span<const double> weights, const double* counts) {
  std::size_t first = weights.size();
  int culprit = -1;
  for (const Factor& table : network.factors()) {
    bool broken = false;
    for (const double value : table.values) broken |= *counts++ > 0 && value == 0;
    if (!broken) continue;
    for_each_entry(network, table, columns, 0, first, [&](std::size_t row, std::uint32_t entry) {
      if (row >= first || weights[row] == 0 || table.values[entry] > 0) return;
      first = row;
      culprit = table.scope.back();
    });
  }
  if (culprit >= 0) throw ImpossibleRow(first, network.variables()[culprit].name);
}

}  // namespace

CompleteCounts count_complete_rows(const Network& network, const Cases& cases,
                                   std::span<const double> weights, const Control& control) {
  const std::vector<Column> columns = learning::columns_of(network.variables(), cases);
  const std::string fault = entries_fault(weights, static_cast<double>(cases.rows));
  if (!weights.empty() && !fault.empty()) throw EvidenceError("the list of weights " + fault);

  const std::vector<ParameterBlock> blocks = parameter_blocks(network);
  CompleteCounts result;
  result.counts.resize(blocks.empty() ? 0 : blocks.back().offset + blocks.back().size);
  std::vector<double> kept(weights.begin(), weights.end());
  kept.resize(cases.rows, 1);
  set_aside(incomplete_rows(network, columns, kept), columns, kept, result);
  if (std::ranges::all_of(kept, [](double weight) { return weight == 0; })) return result;

  // All tables go through one stretch of rows while it is in the cache.
  constexpr std::size_t kStretch = 16 * kRowsAtOnce;
  Context context(control);
  for (std::size_t first = 0; first < cases.rows; first += kStretch) {
    const std::size_t end = std::min(first + kStretch, cases.rows);
    context.parallel_for(blocks.size(), [&](std::size_t table, int /*worker*/) {
      double* const counts = &result.counts[blocks[table].offset];
      for_each_entry(network, network.factors()[table], columns, first, end,
                     [&](std::size_t row, std::uint32_t entry) { counts[entry] += kept[row]; });
    });
    context.report("counting", static_cast<double>(end), static_cast<double>(cases.rows));
  }
  refuse_impossible_rows(network, columns, kept, result.counts.data());
  return result;
}

Expectation expect(const Network& network, const Cases& cases, std::span<const double> weights,
                   const QueryOptions& options) {
  ExpectedCounts expected = expected_counts(network, cases, weights, options);
  Expectation result{std::move(expected.counts)};
  for (std::size_t row = 0; row < cases.rows; ++row) {
    const double weight = weights.empty() ? 1 : weights[row];
    if (weight == 0) continue;
    if (std::isinf(expected.log_evidence[row])) throw ImpossibleRow(row);
    result.log_likelihood += weight * expected.log_evidence[row];
  }
  return result;
}

}  // namespace tallynet
