#include "ui/batch/conditions_page.hpp"

#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QShortcut>

#include "core/base/text.hpp"
#include "core/results/experiment/design.hpp"
#include "core/results/report/report.hpp"
#include "ui/common/ask_for_path.hpp"
#include "ui/common/plot.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {

ConditionsPage::ConditionsPage(ConditionsModel& model) : model_(model) {
  named(condition_, tr("Condition"))->setPlaceholderText(tr("such as control"));
  named(dose_, tr("Dose"))->setPlaceholderText(tr("such as 10 nM"));
  named(replicate_, tr("Replicate"))->setPlaceholderText(tr("optional"));
  named(table_, tr("Conditions"))->setModel(&model);
  table_->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
  table_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
  table_->verticalHeader()->setMaximumWidth(260);
  layout_->addLayout(row({plainLabel(tr("Condition")), condition_, plainLabel(tr("Dose")), dose_,
                          plainLabel(tr("Replicate")), replicate_}));
  layout_->setContentsMargins({});
  layout_->setSpacing(3);
  table_->setMinimumHeight(60);
  mapAndTable_->addWidget(table_, 1);
  layout_->addLayout(mapAndTable_, 1);
  layout_->addWidget(named(state_, tr("State of the conditions")));
  layout_->addLayout(makeButtons());
  new QShortcut(
      QKeySequence::Paste, this, this, [this] { attempt([this] { pasteCells(); }); }, Qt::WidgetWithChildrenShortcut);
  connect(&model, &ConditionsModel::modelReset, this, &ConditionsPage::makeMap);
  connect(&model, &ConditionsModel::dataChanged, this, &ConditionsPage::showConditions);
  makeMap();
}

QLayout* ConditionsPage::makeButtons() {
  const auto button = [this](const QString& text, const std::function<void()>& work) {
    return textButton(text, [this, work] { attempt(work); });
  };
  const auto paintSelected = [this] {
    QList<int> rows;
    for (const QModelIndex& index : table_->selectionModel()->selectedIndexes()) rows << index.row();
    paintRows(rows);
  };
  const auto load = [this] {
    askForPath(
        this, PathKind::ToOpen, tr("Load conditions"), tr("Tables (*.xlsx *.csv *.tsv *.txt);;All files (*)"), {},
        [this](const QString& path) { attempt([&] { model_.setConditions(readConditions(path.toStdString())); }); });
  };
  const auto save = [this] {
    askForPath(this, PathKind::ToSave, tr("Save the conditions"), tr("Tables (*.csv)"), "plate.csv",
               [this](const QString& path) {
                 attempt([&] { writeTextFile(path.toStdString(), model_.conditions().csv()); });
               });
  };
  QLayout* buttons =
      row({named(button(tr("Paint rows"), paintSelected), tr("Paint the selected rows")),
           named(button(tr("Undo"), [this] { model_.undo(); }), tr("Undo the painting")),
           named(button(tr("Clear"), [this] { model_.setConditions({}); }), tr("Clear the conditions")), nullptr,
           button(tr("Paste"), [this] { pasteCells(); }), named(button(tr("Load…"), load), tr("Load conditions")),
           named(button(tr("Save…"), save), tr("Save conditions"))},
          {.spacing = 2});
  // The style's least width is too much for so many in a small window.
  for (int index = 0; index < buttons->count(); ++index)
    if (auto* each = qobject_cast<QAbstractButton*>(buttons->itemAt(index)->widget()))
      each->setFixedWidth(fontMetrics().horizontalAdvance(each->text()) + 20);
  return buttons;
}

void ConditionsPage::attempt(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    setTonedText(state_, error.what(), Tone::Error);
  }
}

void ConditionsPage::makeMap() {
  QStringList names;
  std::vector<std::optional<Well>> wells;
  for (int row = 0; row < model_.rowsInUse(); ++row) {
    names << model_.nameOf(row);
    wells.push_back(model_.wellOf(row));
  }
  delete std::exchange(map_, named(new PlateMap(names, wells), tr("Map of the conditions")));
  mapAndTable_->insertWidget(0, map_, 1);
  connect(map_, &PlateMap::covered, this, &ConditionsPage::paintRows);
  showConditions();
}

void ConditionsPage::paintRows(const QList<int>& rows) {
  model_.paint(rows, condition_->text().trimmed(), dose_->text().trimmed(), replicate_->text().trimmed());
}

void ConditionsPage::showConditions() {
  QStringList known;
  for (int row = 0; row < model_.rowsInUse(); ++row) {
    const auto [condition, dose] = model_.treatmentOf(row);
    if (!condition.isEmpty() && !known.contains(condition)) known << condition;
    map_->setLabel(row, condition.isEmpty() ? QColor() : curveColour(known.indexOf(condition)),
                   (condition + '\n' + dose).trimmed());
  }
  attempt([this] {
    const QString hint = model_.sites().empty() ? tr("Add movies, and their wells appear here.")
                                                : tr("Type a condition, and then click or drag over its wells or "
                                                     "movies. Without any, each movie stands for itself.");
    setTonedText(state_, hint, Tone::Quiet);
    const Conditions conditions = model_.conditions();
    if (conditions.empty() || model_.sites().empty()) return;
    const Layout layout = layoutOf(conditions, model_.sites());
    const Design design(layout);
    const Words notices = layout.notices + design.notices;
    const QString summary = tr("Groups: %1, with %2. %3")
                                .arg(QString::number(design.groups.size()), qt(countText(design.counts(), design)),
                                     qt(std::string(trimmed(design.splitText() + " " + joined(notices, " ")))));
    setTonedText(state_, summary, notices.empty() ? Tone::Quiet : Tone::Warning);
  });
}

void ConditionsPage::pasteCells() {
  const std::string text = QGuiApplication::clipboard()->text().toStdString();
  if (holdsHeadings(text) || !table_->currentIndex().isValid()) {
    model_.setConditions(parseConditions(text));
    return;
  }
  std::vector<Words> cells;
  for (const QString& line : qt(text).remove(QRegularExpression(R"(\r|\n$)")).split('\n')) {
    cells.emplace_back();
    for (const QString& cell : line.split('\t')) cells.back().push_back(cell.trimmed().toStdString());
  }
  model_.fill(table_->currentIndex(), cells);
}

}  // namespace cellreel::ui
