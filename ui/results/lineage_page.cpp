#include <QAbstractButton>
#include <QComboBox>
#include <QLabel>

#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/results/column_choice.hpp"
#include "ui/results/lineage_view.hpp"
#include "ui/results/results_panel.hpp"

namespace cellreel::ui {
namespace {

class LineagePage : public QWidget {
 public:
  LineagePage(Document& document, Results& results)
      : document_(document), results_(results), trees_(new LineageView(document, results, LineageView::Scope::All)) {
    setLayout(
        column({row({plainLabel(tr("Colour")), {colour_, 1}}), {trees_, 1}, row({cut_, join_, parent_, death_}), hint_},
               {.margins = pageMargins, .spacing = 3}));
    connect(colour_, &QComboBox::currentIndexChanged, this, [this] { trees_->colourBy(chosenColumn(*colour_)); });
    connect(&results, &Results::changed, this, &LineagePage::offerMeasures);
    connect(&results.selection(), &CellSelection::changed, this, &LineagePage::refresh);
    connect(&document, &Document::frameChanged, this, &LineagePage::refresh);
    connect(&document, &Document::movieChanged, this, [this] { begun_.reset(); });
    connect(trees_, &LineageView::clicked, this, &LineagePage::finishWith);
    refresh();
  }

 private:
  const Lineage* lineage() const { return results_.measures() ? results_.measures()->lineage.get() : nullptr; }

  /// The selected cell in the frame on view.
  Visit selected() const {
    const u32 id = results_.selection().label();
    return lineage() != nullptr && lineage()->has(id) ? lineage()->track(id).in(document_.frame()) : Visit();
  }

  void offerMeasures() {
    if (lineage() == nullptr) return;
    const QVariant chosen = colour_->currentData();
    {
      const QSignalBlocker quiet(colour_);
      colour_->clear();
      colour_->addItem(tr("as in the movie"));
      addColumns(*colour_, results_.measures()->columns, document_.clock());
      colour_->setCurrentIndex(greater(0, colour_->findData(chosen)));
    }
    trees_->colourBy(chosenColumn(*colour_));
  }

  void refresh() {
    const Visit visit = selected();
    const Track* track = visit ? &lineage()->track(lineage()->idOf(visit)) : nullptr;
    for (QAbstractButton* button : {join_, parent_, death_}) button->setEnabled(track != nullptr);
    cut_->setEnabled(track != nullptr && (track->parent != 0 || track->first() < visit.frame));
    death_->setText(track != nullptr && track->death ? tr("It lives") : tr("It dies"));
    if (begun_)
      hint_->setText(begun_->kind == EditKind::Join ? tr("Now click the same cell on another branch.")
                                                    : tr("Now click her mother's branch."));
    else
      hint_->setText(track == nullptr ? tr("Click a branch. A cross is a death, and a ring a cell that is lost.")
                                      : tr("Cell %1, fate: %2")
                                            .arg(lineage()->idOf(visit))
                                            .arg(fateWords.at(static_cast<std::size_t>(track->fate))));
  }

  void begin(EditKind kind) {
    const Visit visit = selected();
    if (!visit) return;
    const Track& track = lineage()->track(lineage()->idOf(visit));
    const Edit edit{
        kind == EditKind::Death && track.death ? EditKind::Alive : kind, visit.frame, {lineage()->placeOf(visit)}};
    // The same button again takes it back.
    const bool isRepeated = begun_ && begun_->kind == kind;
    begun_ = edit.namesTwoFrames() && !isRepeated ? std::optional(edit) : std::nullopt;
    if (!edit.namesTwoFrames()) document_.edit([&](Recipe& recipe) { recipe.markup.edits.push_back(edit); });
    refresh();
  }

  void finishWith(Visit visit) {
    if (!begun_) return;
    Edit edit = *std::exchange(begun_, {});
    const Track& other = lineage()->track(lineage()->idOf(visit));
    // Two tracks that follow each other are joined at their ends, wherever they were clicked.
    const Visit first = selected();
    if (edit.kind == EditKind::Join && first) {
      const Track& own = lineage()->track(lineage()->idOf(first));
      const bool comesFirst = own.last() < other.first();
      if (comesFirst || other.last() < own.first()) {
        const Visit end = comesFirst ? own.visits.back() : own.visits.front();
        edit = {EditKind::Join, end.frame, {lineage()->placeOf(end)}};
        visit = comesFirst ? other.visits.front() : other.visits.back();
      }
    }
    edit.points.push_back(lineage()->placeOf(visit));
    edit.otherFrame = visit.frame;
    document_.edit([&](Recipe& recipe) { recipe.markup.edits.push_back(edit); });
  }

  QAbstractButton* button(const QString& text, const QString& tip, EditKind kind) {
    QAbstractButton* made = named(textButton(text, [this, kind] { begin(kind); }), text);
    made->setToolTip(tip);
    return made;
  }

  Document& document_;
  Results& results_;
  LineageView* trees_;
  /// It waits for its second cell.
  std::optional<Edit> begun_;
  QComboBox* colour_ = narrowChoice(tr("Colour the trees by"));
  QLabel* hint_ = named(wrappedLabel({}, Tone::Quiet), tr("Lineage hint"));
  QAbstractButton* cut_ =
      button(tr("Break"), tr("A new track starts at the selected cell, in this frame."), EditKind::Break);
  QAbstractButton* join_ =
      button(tr("Join…"), tr("The selected cell and the one that you click next are the same."), EditKind::Join);
  QAbstractButton* parent_ =
      button(tr("Set parent…"), tr("The cell that you click next is the selected one's mother."), EditKind::Parent);
  QAbstractButton* death_ =
      button(tr("It dies"), tr("Marks the selected cell's death in this frame, or takes it back."), EditKind::Death);
};

}  // namespace

QWidget* makeLineagePage(Document& document, Results& results) {
  return new LineagePage(document, results);
}

}  // namespace cellreel::ui
