// Sorts a step's contacts by colour into batches as wide as a vector, and solves them: the colours
// one after another, and the batches of each on all threads. Contacts with what keeps still come
// last, so that they have the final say.
#pragma once

#include "dynamics/colouring.hpp"
#include "dynamics/step_context.hpp"

namespace orrery::physics::detail {

class ContactSolver {
 public:
  /// The batches of one width, with their code compiled for it.
  class Batches;

  /// With `wide`, it uses AVX2.
  explicit ContactSolver(bool wide);
  ContactSolver(const ContactSolver&) = delete;
  ContactSolver& operator=(const ContactSolver&) = delete;
  ~ContactSolver();

  void prepare(StepContext& step);
  void solve(StepContext& step, Pass pass);
  /// Leaves the results in the manifolds.
  void store(StepContext& step);

 private:
  void sort_into_lanes(const StepContext& step);

  std::unique_ptr<Batches> batches_;
  Colouring moving_;
  Colouring anchored_;
  /// By contact: its colour and its number of points.
  std::vector<std::uint32_t> groups_;
  /// By group: where its next contact goes.
  std::vector<std::size_t> next_lanes_;
  /// Null for a lane that is left over.
  std::vector<const ContactLink*> lanes_;
  /// By group, and one more: its first batch.
  std::vector<std::size_t> first_batches_;
  bool bounces_ = false;
};

}  // namespace orrery::physics::detail
