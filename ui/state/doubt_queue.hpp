#pragma once

#include "core/results/movie_measures.hpp"
#include "ui/state/document.hpp"

namespace cellreel::ui {

class Results;

/// The doubts that the user has not settled, the worst first, and the one that is being judged.
class DoubtQueue : public QObject {
  Q_OBJECT

 public:
  DoubtQueue(Document& document, Results& results);

  const std::vector<const Doubt*>& open() const { return open_; }
  /// Null if none is being judged.
  const Doubt* current() const;
  /// How many errors probably remain in the tracks; nothing for cells that are not tracked.
  std::optional<double> errorsLeft() const;
  /// What the current one is, and what the keys do with it.
  QString hint() const;

  void show(const Doubt& doubt);
  /// To the next or the one before.
  void step(int direction);
  /// Both then go on to the next.
  void accept();
  void mend();
  /// After new measures.
  void refresh();

 signals:
  void changed();
  /// The user has gone to one, or found that there is none.
  void shown();

 private:
  void settle(const std::function<void(Markup&, const Doubt&)>& change);

  Document& document_;
  Results& results_;
  /// It holds what `open_` points to.
  std::shared_ptr<const MovieMeasures> measures_;
  std::vector<const Doubt*> open_;
  /// The one that was shown last.
  std::optional<Doubt> last_;
};

}  // namespace cellreel::ui
