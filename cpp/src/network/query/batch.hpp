// Runs a table of cases. All rows share one plan if that is cheaper than planning for each, and if
// all that plan's steps are small it takes a pack of rows at once.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "network/query/query.hpp"
#include "network/reduce/excerpt.hpp"

namespace tallynet::engine {

/// Some neighbouring rows after their first pass.
struct PackOfRows {
  Runner<Pack>& runner;
  const Case& evidence;
  std::size_t first;
  int count;
  std::array<Wide, Pack::kRows> totals;
};

/// A subclass says what is kept of each row. `worker` tells the threads apart.
class Batch {
 public:
  Batch(const Model& model, const Cases& cases, const QueryOptions& options, Goal goal);
  virtual ~Batch() = default;

  void run();

  std::vector<double> log_evidence;  ///< By row; minus infinity for an impossible one.
  Stats stats;

 protected:
  /// Returns P(row), or throws ImpossibleEvidence.
  virtual Wide answer_row(std::size_t row, const PlanSet& plans, const Case& evidence, int worker,
                          Stats& cost) = 0;
  /// Runs the second pass. `results` start as zeros, and last from one pack to the next. False if
  /// a number left a double's range: all rows since the last `end_packs` are then answered singly.
  virtual bool answer_pack(const Plan& plan, const PackOfRows& pack, std::span<double> results) = 0;
  virtual void end_packs(const Plan& /*plan*/, std::span<double> /*results*/, std::size_t /*first*/,
                         std::size_t /*end*/, int /*worker*/) {}

  Query query_;
  const Cases& cases_;
  Request request_;  ///< For all rows.

 private:
  /// Calls visit(variable, state) for a row's cells, some of which may be -1.
  template <class Visit>
  void for_each_cell(std::size_t row, Visit visit) const;
  void find_roles_of_columns();
  void find_roles_of_cells();
  std::shared_ptr<const PlanSet> plans_for_row(std::size_t row, double uses);
  double choose_shared_plans();
  void compile_for_packs(const Plan& plan);
  void run_rows(std::size_t first, std::size_t end, int worker, Stats& cost);
  bool run_packs(std::size_t first, std::size_t end, int worker, Stats& cost);

  std::shared_ptr<const PlanSet> shared_;  ///< Null if each row gets plans of its own.
  std::optional<CompiledPlan> packed_;
  // For rows that get plans of their own, which only one thread runs.
  std::optional<Ancestors> ancestors_;
  std::vector<int> observed_;
  std::vector<int> row_states_;
};

}  // namespace tallynet::engine
