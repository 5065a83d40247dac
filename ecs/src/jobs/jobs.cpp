// A job waits only for earlier ones, so one pass backwards finds what a handle needs, and one pass
// forwards sorts that into waves. Each wave is one parallel-for over the pieces of all its jobs.
#include <algorithm>
#include <optional>
#include <utility>

#include <orrery/ecs/detail/trace.hpp>
#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/jobs.hpp>

#include "jobs/job_scope.hpp"
#include "jobs/rethrow.hpp"

namespace orrery {

class Jobs::Graph {
 public:
  Graph(detail::Safety& safety, JobPool& pool)
      : safety_(&safety), pool_(&pool), temps_(pool.threads()) {}
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() { drop_all(); }

  void* reserve(std::size_t size, std::size_t alignment) {
    require_idle();
    if (nodes_.size() == max_pending) {
      throw Error("at most " + std::to_string(max_pending) + " jobs may wait to be completed");
    }
    return memory_.allocate(size, alignment);
  }

  /// It applies to the next job that is added.
  void wait_for(std::uint64_t number) {
    if (number >= first_number_) {
      edges_.push_back(number - first_number_);
    }
  }

  std::uint64_t add(std::string_view name, std::size_t count, detail::QueryCore* query, Body body) {
    for (std::size_t index = 0; query != nullptr && index < nodes_.size(); ++index) {
      const Node& earlier = nodes_[index];
      if (!earlier.done && earlier.query != nullptr &&
          find_conflict(query->accesses(), earlier.query->accesses()) != nullptr) {
        edges_.push_back(index);
      }
    }
    auto* letters = static_cast<char*>(memory_.allocate(name.size(), 1));
    name = {letters, name.copy(letters, name.size())};
    nodes_.push_back({name, count, query, body, edges_.size(), ++scheduled_});
    hold(nodes_.back());
    return first_number_ + nodes_.size() - 1;
  }

  /// With no number, it completes every job.
  void complete(std::optional<std::uint64_t> number) {
    require_idle();
    try {
      const std::size_t waves = assign_waves(number);
      for (std::size_t wave = 1; wave <= waves; ++wave) {
        run(wave);
      }
    } catch (...) {
      drop_all();
      throw;
    }
    if (std::ranges::all_of(nodes_, &Node::done)) {
      drop_all();
    }
  }

  std::string abandon() {
    const auto pending = std::ranges::find(nodes_, false, &Node::done);
    std::string name(pending != nodes_.end() ? pending->name : "");
    drop_all();
    scheduled_ = 0;
    return name;
  }

 private:
  struct Node {
    std::string_view name;
    std::size_t count;
    detail::QueryCore* query;
    Body body;
    /// Its edges follow those of the node before.
    std::size_t edges_end;
    /// Counts the jobs, and orders what they record under equal keys.
    std::uint64_t sequence;
    bool done = false;
    /// 0 if it is not needed now.
    std::size_t wave = 0;
    std::uint64_t version = 0;
  };

  struct Work {
    const Node* node;
    std::uint64_t first;
    std::uint64_t end;
    detail::Rows rows;
  };

  [[nodiscard]] std::span<const std::size_t> awaited_by(std::size_t index) const {
    const std::size_t first = index == 0 ? 0 : nodes_[index - 1].edges_end;
    return std::span(edges_).subspan(first, nodes_[index].edges_end - first);
  }

  std::size_t assign_waves(std::optional<std::uint64_t> number) {
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      nodes_[index].wave = !number || *number == first_number_ + index ? 1 : 0;
    }
    for (std::size_t index = nodes_.size(); index-- != 0;) {
      for (const std::size_t earlier : awaited_by(index)) {
        nodes_[earlier].wave |= nodes_[index].wave;
      }
    }
    std::size_t waves = 0;
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      Node& node = nodes_[index];
      node.wave = node.done ? 0 : node.wave;
      for (const std::size_t earlier : awaited_by(index)) {
        node.wave = node.wave == 0 ? 0 : std::max(node.wave, nodes_[earlier].wave + 1);
      }
      waves = std::max(waves, node.wave);
    }
    return waves;
  }

  void run(std::size_t wave) {
    work_.clear();
    for (Node& node : nodes_) {
      if (node.wave == wave) {
        split(node);
      } else {
        // A job that waits for this wave is in no race with it.
        safety_->release(node.body.closure);
      }
    }
    set_running(true);
    pool_->parallel_for(work_.size(),
                        [this](std::size_t index, unsigned lane) { work_on(work_[index], lane); });
    set_running(false);
    for (Node& node : nodes_) {
      if (node.wave == wave) {
        if (node.query != nullptr) {
          node.query->end_pass(node.version);
        }
        retire(node);
      } else if (!node.done) {
        hold(node);
      }
    }
  }

  void hold(const Node& node) {
    safety_->hold(
        {node.body.closure, "job", node.name,
         node.query != nullptr ? node.query->accesses() : std::span<const detail::Access>{}});
  }

  void split(Node& node) {
    constexpr std::size_t wanted_pieces = 64;
    if (node.query != nullptr) {
      node.version = node.query->begin_pass();
      rows_.clear();
      node.query->split(rows_);
      for (const detail::Rows& rows : rows_) {
        work_.push_back({&node, 0, 0, rows});
      }
    }
    const std::size_t size = (node.count + wanted_pieces - 1) / wanted_pieces;
    for (std::size_t first = 0; first < node.count; first += size) {
      work_.push_back({&node, first, std::min(first + size, node.count), {}});
    }
  }

  void work_on(const Work& work, unsigned lane) {
    const Node& node = *work.node;
    detail::Arena& temp = temps_[lane];
    const std::uint64_t origin = node.sequence << 32;
    Piece piece{work.first, work.end, {},
                &temp,      origin,   {&temp, {.origin = origin, .lane = lane, .of_job = true}}};
    const detail::JobScope scope(true);
    const detail::Trace::Scope span(node.name);
    temp.rewind();
    try {
      if (node.query == nullptr) {
        node.body.run(node.body.closure, piece);
        return;
      }
      node.query->selection().each_run(work.rows, [&](const detail::Rows& run) {
        node.query->mark_written(run, node.version);
        piece.rows = run;
        node.body.run(node.body.closure, piece);
      });
    } catch (...) {
      detail::rethrow_from_job(node.name);
    }
  }

  void retire(Node& node) {
    if (!std::exchange(node.done, true)) {
      safety_->release(node.body.closure);
      node.body.destroy(node.body.closure);
    }
  }

  void drop_all() {
    set_running(false);
    for (Node& node : nodes_) {
      retire(node);
    }
    first_number_ += nodes_.size();
    nodes_.clear();
    edges_.clear();
    memory_.rewind();
  }

  void set_running(bool running) {
    if (std::exchange(running_, running) != running) {
      safety_->set_running(running);
    }
  }

  void require_idle() const {
    if (running_) {
      throw Error("a job cannot schedule or complete jobs");
    }
  }

  /// For closures and names.
  detail::Arena memory_;
  detail::Safety* safety_;
  JobPool* pool_;
  std::vector<detail::Arena> temps_;
  std::vector<Node> nodes_;
  std::vector<std::size_t> edges_;
  std::vector<Work> work_;
  std::vector<detail::Rows> rows_;
  /// The handle of `nodes_[0]`. Every lower one is complete.
  std::uint64_t first_number_ = 1;
  std::uint64_t scheduled_ = 0;
  bool running_ = false;
};

Jobs::Jobs(detail::Safety& safety, JobPool& pool) : graph_(std::make_unique<Graph>(safety, pool)) {}

Jobs::~Jobs() = default;

void* Jobs::reserve(std::size_t size, std::size_t alignment, std::size_t count, JobHandle after) {
  if (count > (std::uint64_t{1} << 32)) {
    throw Error("a parallel-for may have at most 2^32 indices");
  }
  static_cast<void>(number_of(after));
  return graph_->reserve(size, alignment);
}

JobHandle Jobs::add(std::string_view name, std::size_t count, detail::QueryCore* query,
                    JobHandle after, Body body) {
  graph_->wait_for(number_of(after));
  return {*this, graph_->add(name, count, query, body)};
}

JobHandle Jobs::combine(std::initializer_list<JobHandle> handles) {
  for (const JobHandle handle : handles) {
    static_cast<void>(number_of(handle));
  }
  void* identity = graph_->reserve(1, 1);
  for (const JobHandle handle : handles) {
    graph_->wait_for(handle.number_);
  }
  return add("combine", 0, nullptr, {}, {identity, nullptr, [](void* /*closure*/) {}});
}

void Jobs::complete(JobHandle handle) { graph_->complete(number_of(handle)); }

void Jobs::complete_all() { graph_->complete(std::nullopt); }

std::string Jobs::abandon() { return graph_->abandon(); }

std::uint64_t Jobs::number_of(JobHandle handle) const {
  if (handle.owner_ != nullptr && handle.owner_ != this) {
    throw Error("a job handle was used with other Jobs than those that it came from");
  }
  return handle.number_;
}

}  // namespace orrery
