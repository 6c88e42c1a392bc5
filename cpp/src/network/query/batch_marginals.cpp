#include <algorithm>
#include <cmath>
#include <limits>

#include "network/query/batch.hpp"
#include "network/query/marginals.hpp"

namespace tallynet {
namespace engine {
namespace {

class MarginalsOfRows final : public Batch {
 public:
  MarginalsOfRows(const Model& model, const Cases& cases, const QueryOptions& options)
      : Batch(model, cases, options, Goal::Marginals), out_(query_.context.threads()) {
    double bytes = 0;
    for (const int target : request_.targets)
      bytes += sizeof(double) * static_cast<double>(query_.structure.states(target) * cases.rows);
    // The answer is not one of the query's tables, but it must fit in the machine.
    if (const Budget machine(0); !machine.allows(bytes))
      machine.refuse("the answer for all rows at once", bytes, {});
    for (const int target : request_.targets)
      tables_.emplace_back(query_.structure.states(target) * cases.rows);
  }

  BatchPosterior answer() {
    run();
    for (std::size_t row = 0; row < cases_.rows; ++row) {
      for (std::size_t i = 0; std::isinf(log_evidence[row]) && i < tables_.size(); ++i)
        std::fill(cell(i, row), cell(i, row + 1), std::numeric_limits<double>::quiet_NaN());
    }
    return {std::move(request_.targets), std::move(tables_), std::move(log_evidence), stats};
  }

 private:
  double* cell(std::size_t target, std::size_t row) {
    return tables_[target].data() + row * query_.structure.states(request_.targets[target]);
  }

  Wide answer_row(std::size_t row, const PlanSet& plans, const Case& evidence, int worker,
                  Stats& cost) override {
    std::vector<double*>& out = out_[worker];
    out.resize(request_.roles.size());
    for (std::size_t i = 0; i < tables_.size(); ++i) {
      out[request_.targets[i]] = cell(i, row);
      std::fill(cell(i, row), cell(i, row + 1), 0.0);
    }
    return find_marginals(query_, plans, evidence, out, cost);
  }

  bool answer_pack(const Plan& plan, const PackOfRows& pack, std::span<double> results) override {
    const bool in_range = pack.runner.distribute([&](Runner<Pack>& reader, const Step& step) {
      reader.read_marginal(step, &results[plan.readouts[step.index].offset * Pack::kRows]);
    });
    for (std::size_t i = 0; in_range && i < tables_.size(); ++i) {
      write_marginal(plan, i, results.data(), pack.evidence,
                     {pack.count, Pack::kRows, cell(i, 1) - cell(i, 0)}, cell(i, pack.first));
    }
    return in_range;
  }

  std::vector<std::vector<double>> tables_;  ///< By target.
  std::vector<std::vector<double*>> out_;    ///< By worker, then by variable.
};

}  // namespace
}  // namespace engine

BatchPosterior infer_batch(const Model& model, const Cases& cases, const QueryOptions& options) {
  return engine::MarginalsOfRows(engine::best_form(model), cases, options).answer();
}

}  // namespace tallynet
