#pragma once

#include <QDialog>
#include <QFormLayout>
#include <QTimer>

#include "ui/common/widgets.hpp"
#include "ui/view/movie_view.hpp"

namespace cellreel::ui {

/// Makes one picture from many frames, and shows it beside the choices that it follows from.
class StillDialog : public QDialog {
 public:
  /// Null while it is being made.
  const QImage& image() const { return image_; }

 protected:
  StillDialog(QWidget& window, Document& document, const QString& title);

  /// Starts the work, which ends in `showImage`. It is called once the choices have rested.
  virtual void make() = 0;
  /// Throws if it cannot.
  virtual void save(const Path& path);

  void remake();
  void showImage(const QImage& image);
  void showStatus(const QString& text) { status_->setText(text); }
  FrameRange range() const {
    return {lesser(first_->value(), last_->value()), greater(first_->value(), last_->value())};
  }
  QSpinBox* addNumber(const QString& name, int value, int least, int most);
  QAbstractButton* addFlag(const QString& name, bool on);
  QComboBox* addChoice(const QString& name, const QStringList& choices);

  Document& document_;
  QAbstractButton* partOnView_ = nullptr;
  QFormLayout* form_ = new QFormLayout;
  QString saveFilter_ = tr("Picture (*.png)");

 private:
  class Preview;

  void askToSave();

  QSpinBox* first_ = nullptr;
  QSpinBox* last_ = nullptr;
  QImage image_;
  QWidget* preview_;
  QLabel* status_ = named(wrappedLabel({}, Tone::Quiet), tr("Picture status"));
  QList<QWidget*> needImage_;
  QTimer rest_;
};

void showMontageDialog(QWidget& window, Document& document, LivePreview& preview, MovieView& view);
void showProjectionDialog(QWidget& window, Document& document, LivePreview& preview, MovieView& view);

}  // namespace cellreel::ui
