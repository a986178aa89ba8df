#include "ui/recipe/outside_program_row.hpp"

#include <QMessageBox>
#include <QPointer>

#include "core/jobs/teach/imitation.hpp"
#include "core/jobs/teach/recipe_teaching.hpp"
#include "ui/common/ask_for_path.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {

OutsideProgramRow::OutsideProgramRow(Document& document, LivePreview& preview)
    : document_(document), preview_(preview) {
  choose_ = textButton(tr("Choose Installation…"), [this] {
    const OutsideProgram* program = stage()->type->program;
    QFileDialog* dialog =
        askForPath(window(), PathKind::Folder, tr("The Python environment that has %1").arg(qt(program->title)), {}, {},
                   [row = QPointer(this), program](const QString& path) {
                     if (row) row->choose(*program, path.toStdString());
                   });
    // Environments often lie in hidden folders.
    dialog->setFilter(dialog->filter() | QDir::Hidden);
  });
  trust_ = textButton(tr("Trust Model…"), [this] {
    start(
        tr("Reading the model…"), [this, program = stage()->type->program, model = modelFile()](const Task::Run& run) {
          run.deliver([=, this, digest = program->digestOf(model, run.stop)] { askForTrust(*program, model, digest); });
        });
  });
  teach_ = textButton(tr("Teach the Fast Network"), [this] { teach(); });
  teach_->setToolTip(
      tr("Teaches Find cells from this stage's cells in a few frames, and puts it in this stage's place."));
  cancel_ = textButton(tr("Cancel"), [this] {
    task_.cancel();
    say({}, Tone::Normal);
  });
  setLayout(
      column({installation_, choose_, trust_, teach_, status_, cancel_}, {.margins = {0, 6, 0, 0}, .spacing = 4}));

  connect(&task_, &Task::progressed, this, [this](const QString& activity, double share) {
    say(tr("%1: %2%").arg(activity).arg(qFloor(100 * share)), Tone::Normal);
  });
  connect(&task_, &Task::failed, this, [this](const QString& message) { say(message, Tone::Error); });
  connect(&task_, &Task::ended, this, &OutsideProgramRow::refresh);
  connect(&document, &Document::recipeChanged, this, [this] {
    if (!task_.running()) status_->clear();
  });
  for (const auto change : {&Document::movieChanged, &Document::recipeChanged, &Document::viewChanged})
    connect(&document, change, this, &OutsideProgramRow::refresh);
  refresh();
}

const Stage* OutsideProgramRow::stage() const {
  const int index = document_.selectedStage();
  const Stage* selected = index >= 0 ? &document_.recipe().stages[index] : nullptr;
  return selected != nullptr && selected->type->program != nullptr ? selected : nullptr;
}

Path OutsideProgramRow::modelFile() const {
  const Stage* selected = stage();
  if (selected == nullptr || !document_.hasMovie()) return {};
  const std::string& name = selected->type->program->modelParameter;
  if (!selected->type->parameter(name)->namesOne(ParameterType::File, selected->arguments)) return {};
  return pathFor(selected->arguments.text(name), document_.source().info());
}

void OutsideProgramRow::refresh() {
  const Stage* selected = stage();
  QString where;
  if (selected != nullptr) {
    const OutsideProgram& program = *selected->type->program;
    try {
      const Path path = program.installation();
      where = path.empty() ? tr("No installation of %1 is chosen.").arg(qt(program.title))
                           : tr("Runs in %1").arg(qt(path.string()));
    } catch (const Error& error) {
      where = error.what();
    }
  }
  showText(installation_, where);
  const bool offers = selected != nullptr && !task_.running();
  choose_->setVisible(offers);
  trust_->setVisible(offers && !modelFile().empty());
  teach_->setVisible(offers);
  teach_->setEnabled(offers && selected->enabled && document_.hasMovie() &&
                     document_.selectedStage() < std::ssize(document_.usableRecipe().stages));
  cancel_->setVisible(task_.running());
  // The result of teaching is told when the stage has become another.
  const bool concerns = task_.running() || idOf(document_.recipe(), document_.selectedStage()) == statusOf_;
  status_->setVisible(concerns && !status_->text().isEmpty());
}

void OutsideProgramRow::start(const QString& activity, const Task::Work& work) {
  statusOf_ = idOf(document_.recipe(), document_.selectedStage());
  task_.restart(work);
  say(activity, Tone::Normal);
}

void OutsideProgramRow::say(const QString& text, Tone tone) {
  setTonedText(status_, text, tone);
  refresh();
}

void OutsideProgramRow::tryAgain(const QString& news) {
  // The recipe reads the same but means something else, so its messages and results are out of date.
  emit document_.recipeChanged();
  preview_.askAgain();
  say(news, Tone::Normal);
}

void OutsideProgramRow::choose(const OutsideProgram& program, const Path& installation) {
  start(tr("Trying the installation…"), [this, &program, installation](const Task::Run& run) {
    run.deliver([this, &program, version = program.choose(installation, run.stop)] {
      tryAgain(tr("Found %1 %2.").arg(qt(program.title), qt(version)));
    });
  });
}

void OutsideProgramRow::askForTrust(const OutsideProgram& program, const Path& model, const std::string& digest) {
  say({}, Tone::Normal);
  auto* box = new QMessageBox(QMessageBox::Warning, tr("Trust this model?"),
                              tr("A model file of %1 can hold code, which could do all that you can do on this "
                                 "computer. Trust it only if you know who made it.\n\n%2\n\nSHA-256: %3")
                                  .arg(qt(program.title), qt(model.string()), qt(digest)),
                              QMessageBox::Yes | QMessageBox::Cancel, window());
  box->setTextFormat(Qt::PlainText);
  named(box->button(QMessageBox::Yes), tr("Trust"))->setText(tr("Trust"));
  box->setDefaultButton(QMessageBox::Cancel);
  box->setAttribute(Qt::WA_DeleteOnClose);
  connect(box, &QDialog::finished, this, [this, &program, model, digest](int answer) {
    if (answer != QMessageBox::Yes) return;
    try {
      program.trust(digest, model);
      tryAgain(tr("The model is trusted."));
    } catch (const Error& error) {
      say(error.what(), Tone::Error);
    }
  });
  box->open();
}

void OutsideProgramRow::teach() {
  const auto work = [this, index = document_.selectedStage()](const Task::Run& run, Lane& lane, const Snapshot& now) {
    Lesson lesson = imitateStage(lane, now.source, now.recipe, index, run.progress);
    lesson.model.name = nameForModel(now.source.info().location);
    const std::string model = lesson.improved ? keepTaughtModel(lesson.model).string() : builtInModelNames().front();
    run.deliver([this, model, teacher = now.recipe.stages[index], report = qt(lesson.report())] {
      const auto place = document_.recipe().indexOf(teacher.id);
      if (!place || document_.recipe().stages[*place] != teacher) {
        say(tr("The stage has changed meanwhile, so it stays. The model for Find cells is '%1'.").arg(qt(model)),
            Tone::Warning);
        return;
      }
      document_.edit([&](Recipe& recipe) { replaceByNetwork(recipe.stages[*place], model); });
      say(tr("%1 Find cells has taken the place of %2, which Undo brings back.").arg(report, qt(teacher.type->title)),
          Tone::Normal);
    });
  };
  start(tr("Finding the cells to learn from…"), Task::onLane(preview_.snapshot(), work));
}

}  // namespace cellreel::ui
