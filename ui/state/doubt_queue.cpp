#include "ui/state/doubt_queue.hpp"

#include "core/results/doubts.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/state/results.hpp"

namespace cellreel::ui {

DoubtQueue::DoubtQueue(Document& document, Results& results) : document_(document), results_(results) {
  connect(&document, &Document::recipeChanged, this, &DoubtQueue::refresh);
  connect(&document, &Document::movieChanged, this, [this] { last_.reset(); });
}

void DoubtQueue::refresh() {
  const std::vector<const Doubt*> before = std::exchange(open_, {});
  const bool areNew = std::exchange(measures_, results_.measures()) != results_.measures();
  for (const Doubt& doubt : measures_ ? std::span(measures_->doubts) : std::span<const Doubt>())
    if (!isSettled(doubt, *measures_, document_.recipe().markup)) open_.push_back(&doubt);
  if (areNew || open_ != before) emit changed();
}

const Doubt* DoubtQueue::current() const {
  const auto found = std::ranges::find_if(
      open_, [&](const Doubt* doubt) { return last_ && doubt->cell == last_->cell && doubt->sides == last_->sides; });
  return found == open_.end() ? nullptr : *found;
}

std::optional<double> DoubtQueue::errorsLeft() const {
  if (!measures_ || !measures_->lineage) return {};
  double errors = measures_->unlistedErrors;
  for (const Doubt* doubt : open_) errors += doubt->weight;
  return errors;
}

QString DoubtQueue::hint() const {
  const Doubt* doubt = current();
  if (doubt == nullptr) return tr("No link or cell looks doubtful.");
  return tr("%1 of %2: cell %3 %4. ")
             .arg(std::ranges::find(open_, doubt) - open_.begin() + 1)
             .arg(open_.size())
             .arg(doubt->label)
             .arg(qt(doubt->reason)) +
         (doubt->edits.empty() ? tr("Y accepts it, X splits, G merges, D deletes, N leaves it.")
                               : tr("Press V to %1, Y to accept it, or N to leave it.").arg(qt(doubt->remedy)));
}

void DoubtQueue::show(const Doubt& doubt) {
  last_ = doubt;
  results_.selection().select(doubt.cell.frame, doubt.label);
  emit shown();
}

void DoubtQueue::step(int direction) {
  if (open_.empty()) {
    emit shown();
    return;
  }
  const Doubt* from = current() != nullptr || !last_ ? current() : &*last_;
  const Doubt::Rank rank = from != nullptr ? from->rank() : Doubt::Rank{-2, 0, 0, 0};
  const auto next = direction > 0 ? std::ranges::upper_bound(open_, rank, {}, &Doubt::rank) - open_.begin()
                                  : std::ranges::lower_bound(open_, rank, {}, &Doubt::rank) - open_.begin() - 1;
  show(*open_[(next + std::ssize(open_)) % std::ssize(open_)]);
}

void DoubtQueue::settle(const std::function<void(Markup&, const Doubt&)>& change) {
  if (current() == nullptr) return;
  last_ = *current();
  document_.edit([&](Recipe& recipe) { change(recipe.markup, *last_); });
  step(1);
}

void DoubtQueue::accept() {
  settle([](Markup& markup, const Doubt& doubt) { markup.accepted.push_back(doubt.cell); });
}

void DoubtQueue::mend() {
  if (current() != nullptr && !current()->edits.empty())
    settle(
        [](Markup& markup, const Doubt& doubt) { std::ranges::copy(doubt.edits, std::back_inserter(markup.edits)); });
}

}  // namespace cellreel::ui
