#include "dynamics/contact_solver.hpp"

#include "dynamics/contact_batch.hpp"

namespace orrery::physics::detail {

class ContactSolver::Batches {
 public:
  struct Range {
    std::size_t begin;
    std::size_t end;
  };
  using Lanes = std::span<const ContactLink* const>;

  explicit Batches(std::size_t lanes) : width(lanes) {}
  Batches(const Batches&) = delete;
  Batches& operator=(const Batches&) = delete;
  virtual ~Batches() = default;

  virtual void make_room(std::size_t count) = 0;
  virtual void prepare(StepContext& step, Lanes lanes, Range range) = 0;
  virtual void solve(Pass pass, const ContactTuning& tuning, bool anchored, Range range) = 0;
  virtual void store(const StepContext& step, Lanes lanes, Range range) = 0;

  const std::size_t width;
};

namespace {

using Range = ContactSolver::Batches::Range;

template <class F>
class BatchesOf : public ContactSolver::Batches {
 public:
  BatchesOf() : Batches(Batch::width) {}

  void make_room(std::size_t count) override {
    if (count > batches_.size()) {
      batches_ = Table<Batch>();
      batches_.resize(count + (count / 4));
    }
  }

  [[gnu::flatten]] void prepare(StepContext& step, Lanes lanes, Range range) override {
    for (std::size_t index = range.begin; index < range.end; ++index) {
      fetch_ahead(step, lanes, index + 1, true);
      batches_[index].prepare(step, links_of(lanes, index));
    }
  }

  [[gnu::flatten]] void solve(Pass pass, const ContactTuning& tuning, bool anchored,
                              Range range) override {
    for (std::size_t index = range.begin; index < range.end; ++index) {
      batches_[index].fetch_next(anchored);
      if (anchored) {
        batches_[index].template solve<true>(pass, tuning);
      } else {
        batches_[index].template solve<false>(pass, tuning);
      }
    }
  }

  [[gnu::flatten]] void store(const StepContext& step, Lanes lanes, Range range) override {
    for (std::size_t index = range.begin; index < range.end; ++index) {
      fetch_ahead(step, lanes, index + 1, false);
      batches_[index].store(step, links_of(lanes, index));
    }
  }

 private:
  using Batch = ContactBatch<F>;

  static typename Batch::Links links_of(Lanes lanes, std::size_t index) {
    return lanes.subspan(index * Batch::width).template first<Batch::width>();
  }

  static void fetch_ahead(const StepContext& step, Lanes lanes, std::size_t index,
                          bool with_movers) {
    if (index * Batch::width >= lanes.size()) {
      return;
    }
    for (const ContactLink* link : links_of(lanes, index)) {
      if (link != nullptr) {
        fetch(link->manifold);
      }
      if (link != nullptr && with_movers) {
        for (const std::uint32_t mover : {link->a, link->b}) {
          core::prefetch(&step.movers[mover].inverse_inertia);
          core::prefetch(&step.movers[mover].pose.rotation.w);
          core::prefetch(&step.drives[mover]);
        }
      }
    }
  }

  Table<Batch> batches_;
};

// Only g++ inlines all the way down into a function for another instruction set.
#if defined(__x86_64__) && !defined(__clang__)
class WideBatches final : public BatchesOf<Float8> {
 public:
  [[gnu::flatten, gnu::target("avx2")]] void prepare(StepContext& step, Lanes lanes,
                                                     Range range) override {
    BatchesOf::prepare(step, lanes, range);
  }
  [[gnu::flatten, gnu::target("avx2")]] void solve(Pass pass, const ContactTuning& tuning,
                                                   bool anchored, Range range) override {
    BatchesOf::solve(pass, tuning, anchored, range);
  }
  [[gnu::flatten, gnu::target("avx2")]] void store(const StepContext& step, Lanes lanes,
                                                   Range range) override {
    BatchesOf::store(step, lanes, range);
  }
};
#else
using WideBatches = BatchesOf<Float4>;
#endif

template <class Job>
void in_pieces(JobPool& pool, Range range, std::size_t piece, const Job& job) {
  pool.parallel_for((range.end - range.begin + piece - 1) / piece,
                    [&](std::size_t number, unsigned /*lane*/) {
                      const std::size_t first = range.begin + (number * piece);
                      job(Range{first, std::min(first + piece, range.end)});
                    });
}

}  // namespace

ContactSolver::ContactSolver(bool wide) {
  if (wide) {
    batches_ = std::make_unique<WideBatches>();
  } else {
    batches_ = std::make_unique<BatchesOf<Float4>>();
  }
}

ContactSolver::~ContactSolver() = default;

void ContactSolver::sort_into_lanes(const StepContext& step) {
  constexpr std::uint32_t sizes = Patch::max_points;
  const Table<ContactLink>& contacts = step.contacts;
  moving_.restart(step.movers.size());
  anchored_.restart(step.movers.size());
  groups_.resize(contacts.size());
  bounces_ = false;
  for (std::size_t index = 0; index < contacts.size(); ++index) {
    const ContactLink& link = contacts[index];
    groups_[index] = link.b == 0 ? anchored_.colour_of(link.a, 0)
                                 : moving_.colour_of(link.a, link.b_is_dynamic ? link.b : 0);
    bounces_ |= link.restitution > 0;
  }

  next_lanes_.assign(std::size_t{moving_.colours() + anchored_.colours()} * sizes, 0);
  for (std::size_t index = 0; index < contacts.size(); ++index) {
    const std::uint32_t colour = groups_[index] + (contacts[index].b == 0 ? moving_.colours() : 0);
    groups_[index] = (colour * sizes) + contacts[index].points - 1;
    ++next_lanes_[groups_[index]];
  }
  const std::size_t width = batches_->width;
  std::size_t batches = 0;
  first_batches_.clear();
  for (std::size_t& next : next_lanes_) {
    first_batches_.push_back(batches);
    batches += (std::exchange(next, batches * width) + width - 1) / width;
  }
  first_batches_.push_back(batches);

  lanes_.assign(batches * width, nullptr);
  for (std::size_t index = 0; index < contacts.size(); ++index) {
    lanes_[next_lanes_[groups_[index]]++] = &contacts[index];
  }
}

void ContactSolver::prepare(StepContext& step) {
  sort_into_lanes(step);
  batches_->make_room(first_batches_.back());
  in_pieces(*step.pool, {0, first_batches_.back()}, 32,
            [&](Range range) { batches_->prepare(step, lanes_, range); });
}

void ContactSolver::solve(StepContext& step, Pass pass) {
  if (pass == Pass::bounce && !bounces_) {
    return;
  }
  const ContactTuning tuning{Softness(step.substep), 1 / step.substep};
  constexpr std::size_t sizes = Patch::max_points;
  for (std::size_t group = 0; group + 1 < first_batches_.size(); group += sizes) {
    const auto firsts = std::span(first_batches_).subspan(group, sizes + 1);
    const bool anchored = group >= sizes * moving_.colours();
    // A piece has the same share of each group, which is the same part of the world.
    step.team.share(firsts.back() - firsts.front(), 8, [&](JobTeam::Piece piece) {
      for (std::size_t size = 0; size < sizes; ++size) {
        batches_->solve(pass, tuning, anchored,
                        {piece.begin(firsts[size], firsts[size + 1]),
                         piece.end(firsts[size], firsts[size + 1])});
      }
    });
  }
}

void ContactSolver::store(StepContext& step) {
  in_pieces(*step.pool, {0, first_batches_.back()}, 32,
            [&](Range range) { batches_->store(step, lanes_, range); });
}

}  // namespace orrery::physics::detail
