#include "core/jobs/batch/batch.hpp"

#include <deque>
#include <future>
#include <shared_mutex>

#include "core/engine/backend_choice.hpp"
#include "core/engine/plan_facts.hpp"
#include "core/engine/recipe/recipe_check.hpp"
#include "core/jobs/batch/batch_folder.hpp"
#include "core/jobs/batch/result_folder.hpp"
#include "core/jobs/batch/size_loans.hpp"

namespace cellreel {
namespace {

/// Small positions share a machine, since one alone would leave it idle while it is opened, bound and written.
class Machine {
 public:
  explicit Machine(Engines& engines) : engines_(engines) {
    // MinGW sets it up at its first use, which two threads must not do at once.
    const std::scoped_lock first(turn_);
  }

  Engines& engines() const { return engines_; }
  int mostPositions() const { return clamped(engines_.cpu().backend().threads() / 2, 1, 8); }

  void run(Size frame, const std::function<void()>& work) {
    constexpr std::size_t smallPixels = 1U << 20U;
    try {
      if (frame.pixels() <= smallPixels && mostPositions() > 1) {
        const std::shared_lock together(turn_);
        work();
        return;
      }
    } catch (const MemoryError&) {  // NOLINT(bugprone-empty-catch): alone, it may fit
    }
    const std::scoped_lock alone(turn_);
    work();
  }

 private:
  Engines& engines_;
  std::shared_mutex turn_;
};

class BatchRun {
 public:
  BatchRun(const Experiment& experiment, const std::vector<BatchPosition>& positions, BackendChoice backend,
           const BatchListener& listener, Shard shard)
      : experiment_(experiment),
        positions_(positions),
        backend_(backend),
        listener_(listener),
        loans_(experiment, positions),
        shares_(positions.size()) {
    for (std::size_t index = 0; index < positions.size(); ++index)
      if (shard.takes(positions[index])) own_.push_back(index);
  }

  int positionCount() const { return static_cast<int>(own_.size()); }
  void stop() { stop_.request_stop(); }

  void work(Machine& machine) {
    try {
      for (std::size_t turn = next_++; turn < own_.size(); turn = next_++) {
        throwIfStopped(stop_.get_token());
        take(machine, own_[turn]);
        advance(own_[turn], 1);
      }
    } catch (...) {
      stop();
      throw;
    }
  }

 private:
  void take(Machine& machine, std::size_t index) {
    try {
      const ResultFolder folder(experiment_, positions_[index]);
      const std::optional<Json> record = folder.currentRecord();
      const Size size = folder.source().size();
      std::vector<std::string> notices;
      PositionState state = PositionState::UpToDate;
      const auto compute = [&](Engine& engine) {
        if (record && experiment_.ruler) return;
        machine.run(size, [&] {
          if (!record) tell(index, PositionState::Running, {});
          const StagesInUse inUse = stagesOn(engine, index);
          // Other movies may have been listed since, and lend it another size.
          if (record && record->at("borrowed") == Json(inUse.borrowed)) return;
          notices = folder.compute(engine, inUse, progressOf(index), stop_.get_token());
          state = PositionState::Done;
        });
      };
      Engines& engines = machine.engines();
      if (runOrFallBack(engines, backend_, experiment_.recipe, size, compute)) notices.emplace_back(fellBackNotice);
      tell(index, state, notices);
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& error) {
      tell(index, PositionState::Failed, {error.what()});
    }
  }

  /// Freezing can take a pass over a movie, so it waits until a position needs it.
  StagesInUse stagesOn(Engine& engine, std::size_t index) {
    if (!experiment_.ruler) return loans_.stagesFor(index, engine, progressOf(index), stop_.get_token());
    const std::scoped_lock lock(freezing_);
    if (frozen_) return *frozen_;
    Lane lane = Lane::inBackground(engine, stop_.get_token());
    const Source ruler(openMovie(experiment_.ruler->location, experiment_.ruler->options),
                       experiment_.rulerSelection.orElse(experiment_.recipe.selection));
    const Plan plan = bindRecipe(lane, ruler, experiment_.recipe, Passes::Finish, progressOf(index));
    std::vector<std::string> notices = noticesOf(plan);
    for (std::string& notice : notices) notice.insert(0, "In the movie that the values are frozen from, ");
    return frozen_.emplace(StagesInUse{frozen(experiment_.recipe, plan).stages, notices});
  }

  /// How many passes come before the export is not known, so they share the first half.
  Progress progressOf(std::size_t index) {
    return [this, index](const std::string& task, double share) {
      advance(index, (share + (task == exportingTask ? 1 : 0)) / 2);
    };
  }

  void advance(std::size_t index, double share) {
    const std::scoped_lock lock(telling_);
    const double gain = greater(0.0, share - shares_[index]);
    shares_[index] += gain;
    total_ += gain / positionCount();
    listener_.onProgress(total_);
  }

  void tell(std::size_t index, PositionState state, const std::vector<std::string>& messages) {
    const std::scoped_lock lock(telling_);
    listener_.onPosition(index, state, messages);
  }

  const Experiment& experiment_;
  const std::vector<BatchPosition>& positions_;
  BackendChoice backend_;
  const BatchListener& listener_;
  SizeLoans loans_;
  /// The positions of its shard.
  std::vector<std::size_t> own_;
  std::stop_source stop_;
  std::atomic<std::size_t> next_ = 0;
  std::mutex freezing_;
  std::optional<StagesInUse> frozen_;
  std::mutex telling_;
  std::vector<double> shares_;
  double total_ = 0;
};

}  // namespace

FolderLock prepareBatch(const Experiment& experiment, bool shard) {
  requireSound(experiment.recipe);
  if (experiment.ending.empty() && !givesTables(experiment.recipe))
    throw InputError("The recipe ends in grey frames, which give no tables, so the frames must be written.");
  if (experiment.ruler) openMovie(experiment.ruler->location, experiment.ruler->options);
  makeFolder(experiment.folder);
  FolderLock lock(experiment.folder, shard);
  claimBatchFolder(experiment);
  return lock;
}

void runBatch(const Experiment& experiment, const std::vector<BatchPosition>& positions,
              const std::vector<Engines*>& machines, BackendChoice backend, const BatchListener& listener,
              const std::stop_token& stop, Shard shard) {
  BatchRun run(experiment, positions, backend, listener, shard);
  const std::stop_callback forward(stop, [&] { run.stop(); });
  std::deque<Machine> shared;
  std::vector<std::future<void>> workers;
  for (Engines* engines : machines) {
    Machine& machine = shared.emplace_back(*engines);
    // No machine may take all positions while another has none.
    const int count = lesser(machine.mostPositions(), divideUp(run.positionCount(), static_cast<int>(machines.size())));
    for (int worker = 0; worker < count; ++worker)
      workers.push_back(std::async(std::launch::async, [&run, &machine] { run.work(machine); }));
  }
  for (auto& worker : workers) worker.get();
}

}  // namespace cellreel
