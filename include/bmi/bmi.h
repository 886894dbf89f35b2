#ifndef BMI_BMI_H
#define BMI_BMI_H

// The C API, for C99 and for any language that can call C. Four rules hold throughout.
//
// Ownership. A pointer that you are given is yours unless it is const: pass it to its `_free` function, in
// any order. A const one lasts as long as the handle that it came from. Your arguments are copied, except by
// the `_borrow` functions. Strings are UTF-8, and end with a NUL.
//
// Errors. A function that can fail takes `bmi_error** error` last, and on failure sets it and returns NULL,
// false, 0 or NaN. Start with `bmi_error* error = NULL`. While it is set, those functions do nothing, so one
// check serves a whole run of calls. Pass NULL to get no error back.
//
// NULL. It stands for the defaults in place of options, and for none in place of data. Elsewhere, unless a
// comment allows it, it is an error; a function that cannot fail takes it for an empty handle.
//
// Threads. Any number may use a handle at once through const pointers. Callbacks never overlap within one
// call, but may come from any thread. They must return: no longjmp, and no exception.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/// The library's version, such as "1.2.0".
const char* bmi_version(void);

// Errors

typedef struct bmi_error bmi_error;

enum {
  BMI_ERROR_INPUT = 1,    ///< The model or the data is wrong, the question has no answer, or memory ran out.
  BMI_ERROR_USAGE = 2,    ///< An argument or an option has a bad value.
  BMI_ERROR_INTERNAL = 3  ///< A fault in bmi.
};

/// A remark on a place in a model or a data file. Later versions may add fields at the end.
typedef struct bmi_span {
  const char* message;
  const char* file;     ///< Empty if there is no place.
  const char* excerpt;  ///< The whole line.
  size_t line;          ///< From 1; 0 is unknown.
  size_t column;        ///< In characters, from 1; 0 is unknown.
  size_t length;        ///< In characters.
} bmi_span;

/// A `BMI_ERROR_` constant, or 0 for NULL.
int bmi_error_kind(const bmi_error* error);

/// All of it in whole lines, as the program prints it.
const char* bmi_error_text(const bmi_error* error);

/// The likely fix; empty when none is plain.
const char* bmi_error_hint(const bmi_error* error);

/// Span 0 is the fault itself, and any others are places that bear on it. NULL past the last.
const bmi_span* bmi_error_span(const bmi_error* error, size_t index);

void bmi_error_free(bmi_error* error);

// Models

typedef struct bmi_model bmi_model;

/// Parses `text`. Messages call it `name`, or "model" if that is NULL.
bmi_model* bmi_model_new(const char* text, const char* name, bmi_error** error);
void bmi_model_free(bmi_model* model);

// Options

typedef struct bmi_options bmi_options;

bmi_options* bmi_options_new(bmi_error** error);
void bmi_options_free(bmi_options* options);

/// Names and values are the program's, as in ("max_seconds", "60") and ("keep", "mu,tau"). A switch takes
/// "true" or "false", and "max_memory" bytes. A number's range is checked by the call that uses it.
bool bmi_options_set(bmi_options* options, const char* name, const char* value, bmi_error** error);

/// The same for a number, whatever the locale. A switch takes 1 or 0.
bool bmi_options_set_number(bmi_options* options, const char* name, double value, bmi_error** error);

/// `stage`, such as "sampling", is valid during the call. `total` is 0 when it is not known.
typedef void (*bmi_progress_fn)(void* context, const char* stage, size_t done, size_t total);

/// Has `callback` called now and then during long work. NULL clears it.
bool bmi_options_set_progress(bmi_options* options, bmi_progress_fn callback, void* context,
                              bmi_error** error);

/// A way to end work early, with what there is, marked untrusted, or with an error if there is nothing yet.
typedef struct bmi_stop bmi_stop;

bmi_stop* bmi_stop_new(bmi_error** error);
void bmi_stop_free(bmi_stop* stop);

/// Any thread or callback may ask, at any time. The request is never withdrawn.
void bmi_stop_request(const bmi_stop* stop);

/// Makes calls with these options heed `stop`. NULL clears it.
bool bmi_options_set_stop(bmi_options* options, const bmi_stop* stop, bmi_error** error);

// Data

/// Named values. A call that fails leaves them as they were.
typedef struct bmi_data bmi_data;

bmi_data* bmi_data_new(bmi_error** error);
void bmi_data_free(bmi_data* data);

/// The copy is cheap, and independent.
bmi_data* bmi_data_copy(const bmi_data* data, bmi_error** error);

/// Adds the bytes of a CSV, TSV or JSON file, which messages call `name`.
bool bmi_data_read(bmi_data* data, const char* bytes, size_t size, const char* name,
                   const bmi_options* options, bmi_error** error);

/// Gives or replaces values written as text: "n=4,arm=placebo,y=[1.2,0.7]". A model must read them all.
bool bmi_data_assign(bmi_data* data, const char* assignments, bmi_error** error);

// Each of these gives or replaces one value. NaN is missing, as is a label that is NULL or empty. An array's
// `count` values are in row-major order, and its `shape` has `rank` lengths.

bool bmi_data_set_number(bmi_data* data, const char* name, double value, bmi_error** error);
bool bmi_data_set_vector(bmi_data* data, const char* name, const double* values, size_t count,
                         bmi_error** error);
bool bmi_data_set_array(bmi_data* data, const char* name, const double* values, size_t count,
                        const size_t* shape, size_t rank, bmi_error** error);
bool bmi_data_set_labels(bmi_data* data, const char* name, const char* const* labels, size_t count,
                         bmi_error** error);

typedef void (*bmi_release_fn)(void* context);

/// Gives an array without a copy. It must stay as it is until the data, and every handle made with them, have
/// been freed. Then, or at once if this call fails, `release` is called, unless it is NULL.
bool bmi_data_borrow(bmi_data* data, const char* name, const double* values, size_t count,
                     const size_t* shape, size_t rank, bmi_release_fn release, void* context,
                     bmi_error** error);

/// A table in memory, which a model reads as it does a CSV file. Its columns must be of one length.
typedef struct bmi_frame bmi_frame;

/// Messages call it `name`, and give a row's number in place of a line.
bmi_frame* bmi_frame_new(const char* name, bmi_error** error);
void bmi_frame_free(bmi_frame* frame);

bool bmi_frame_add_numbers(bmi_frame* frame, const char* header, const double* values, size_t rows,
                           bmi_error** error);
bool bmi_frame_add_labels(bmi_frame* frame, const char* header, const char* const* labels, size_t rows,
                          bmi_error** error);

/// Each code is a place in `levels`, from 0, or -1 if the cell is missing. Unless they are ordered, the
/// levels become those that occur, sorted.
bool bmi_frame_add_factor(bmi_frame* frame, const char* header, const int32_t* codes, size_t rows,
                          const char* const* levels, size_t level_count, bool is_ordered, bmi_error** error);

/// Adds a column without a copy, on the terms of `bmi_data_borrow`.
bool bmi_frame_borrow(bmi_frame* frame, const char* header, const double* values, size_t rows,
                      bmi_release_fn release, void* context, bmi_error** error);

/// Adds the table as it is now.
bool bmi_data_add_frame(bmi_data* data, const bmi_frame* frame, bmi_error** error);

/// Starting values for chains, by parameter. NULL clears them.
bool bmi_options_set_init(bmi_options* options, const bmi_data* init, bmi_error** error);

// Commands

/// What any command gives. It never changes.
typedef struct bmi_result bmi_result;

/// The posterior. A fit that fails its checks is no error, so ask `bmi_result_trusted`.
bmi_result* bmi_run(const bmi_model* model, const bmi_data* data, const bmi_options* options,
                    bmi_error** error);

/// One fit for each data set, or for each combination of labels in `columns`: see `bmi_result_fit`.
bmi_result* bmi_run_many(const bmi_model* model, bmi_data* const* data_sets, size_t count,
                         const bmi_options* options, bmi_error** error);
bmi_result* bmi_run_by(const bmi_model* model, const bmi_data* data, const char* const* columns, size_t count,
                       const bmi_options* options, bmi_error** error);

/// The evidence and the cross-validation of two or more models.
bmi_result* bmi_compare(bmi_model* const* models, size_t count, const bmi_data* data,
                        const bmi_options* options, bmi_error** error);

/// The distribution of the outcomes of `new_rows`, or if that is NULL of the fitted rows. `posterior` is a
/// fit or stored draws; if it is NULL, the model is fitted first.
bmi_result* bmi_predict(const bmi_model* model, const bmi_data* data, const bmi_result* posterior,
                        const bmi_data* new_rows, const bmi_options* options, bmi_error** error);

/// The prior distribution of the parameters and the outcomes.
bmi_result* bmi_simulate(const bmi_model* model, const bmi_data* data, const bmi_options* options,
                         bmi_error** error);

/// One data set from the prior, and the true values behind it: see `bmi_result_data`.
bmi_result* bmi_simulate_data(const bmi_model* model, const bmi_data* data, const bmi_options* options,
                              bmi_error** error);

/// Simulation-based calibration of the method that `bmi_run` would use.
bmi_result* bmi_calibrate(const bmi_model* model, const bmi_data* data, const bmi_options* options,
                          bmi_error** error);

/// What bmi makes of the model, and how it would fit it.
bmi_result* bmi_explain(const bmi_model* model, const bmi_data* data, const bmi_options* options,
                        bmi_error** error);

/// The joint log density and its gradient at `point`, on the parameters' own scale.
bmi_result* bmi_eval(const bmi_model* model, const bmi_data* data, const bmi_data* point, bmi_error** error);

/// Stored draws, from the bytes of a fit's "csv". Messages call them `name`.
bmi_result* bmi_read_draws(const char* bytes, size_t size, const char* name, const bmi_options* options,
                           bmi_error** error);

/// What `bmi_run` gives, with the model's reports evaluated afresh on a fit's draws or on stored ones.
bmi_result* bmi_summarise(const bmi_model* model, const bmi_data* data, const bmi_result* posterior,
                          const bmi_options* options, bmi_error** error);

/// A column for each unit of the data, with its log likelihood at each draw of `fit`.
bmi_result* bmi_log_likelihood(const bmi_result* fit, const bmi_options* options, bmi_error** error);

// Results

void bmi_result_free(bmi_result* result);

/// No check failed. When it is false, the "warnings" say why.
bool bmi_result_trusted(const bmi_result* result);

/// The method that ran or would run, such as "nuts"; empty where there is no single one.
const char* bmi_result_method(const bmi_result* result);

/// A figure by its name in the JSON: of a quantity, as in ("mu", "mean"), or of the whole result, as in
/// (NULL, "log_evidence"). One that does not exist, such as the mean of a Cauchy, is NaN and no error.
double bmi_result_figure(const bmi_result* result, const char* quantity, const char* figure,
                         bmi_error** error);

/// The length, and one item, of a list: "quantities", "columns", "warnings", "notes" or "fits".
size_t bmi_result_count(const bmi_result* result, const char* list, bmi_error** error);
const char* bmi_result_item(const bmi_result* result, const char* list, size_t index, bmi_error** error);

/// The draws in one of the "columns": the first chain's, then the second's, and so on. Their number goes to
/// `count`, unless that is NULL. Draws are there for certain only under the option "keep_draws".
const double* bmi_result_draws(const bmi_result* result, const char* column, size_t* count,
                               bmi_error** error);

/// One of the "fits" of `bmi_run_many` or `bmi_run_by`. If its data set failed, this fails with that error.
const bmi_result* bmi_result_fit(const bmi_result* result, size_t index, bmi_error** error);

/// A fit's label in one of the columns that were given to `bmi_run_by`; empty where it is missing.
const char* bmi_result_label(const bmi_result* result, size_t index, size_t column, bmi_error** error);

/// The data set of `bmi_simulate_data`, ready for `bmi_run`.
const bmi_data* bmi_result_data(const bmi_result* result, bmi_error** error);

/// The result as a "table", "json", "csv" or "html", an explanation as "dot", or a simulated data set as
/// "csv" or "data_json". A format that does not apply is an error that names those that do.
char* bmi_result_text(const bmi_result* result, const char* format, const bmi_options* options,
                      bmi_error** error);
void bmi_text_free(char* text);

/// Takes the next `size` bytes of a text. By returning false, it ends the writing with an error.
typedef bool (*bmi_write_fn)(void* context, const char* bytes, size_t size);

/// The same text piece by piece, so that a long one need not be held in memory.
bool bmi_result_write(const bmi_result* result, const char* format, const bmi_options* options,
                      bmi_write_fn write, void* context, bmi_error** error);

// Densities

/// A posterior as a log density on unconstrained space, for a sampler or an optimiser of your own. A point
/// there is a list of coordinates, which stands for the values of the parameters. `dimension` is how many
/// "coordinates" there are.
typedef struct bmi_density bmi_density;

bmi_density* bmi_density_new(const bmi_model* model, const bmi_data* data, bmi_error** error);
void bmi_density_free(bmi_density* density);

/// The copy shares the compiled model. Give one to each thread.
bmi_density* bmi_density_copy(const bmi_density* density, bmi_error** error);

/// The length, and one item, of a list: "coordinates", "quantities" or "notes".
size_t bmi_density_count(const bmi_density* density, const char* list, bmi_error** error);
const char* bmi_density_item(const bmi_density* density, const char* list, size_t index, bmi_error** error);

/// With all its constants and the log Jacobian; -inf, and no error, at a bad point. `gradient` may be NULL.
double bmi_density_log(bmi_density* density, const double* coordinates, double* gradient, size_t dimension,
                       bmi_error** error);

/// Fills in dispersed coordinates, where the density and its gradient are finite.
bool bmi_density_start(bmi_density* density, uint64_t seed, double* coordinates, size_t dimension,
                       bmi_error** error);

/// Fills in the coordinates of a point that gives every continuous parameter.
bool bmi_density_coordinates(bmi_density* density, const bmi_data* point, double* coordinates,
                             size_t dimension, bmi_error** error);

/// Fills in a value for each of the "quantities". A discrete parameter is drawn given the others, from
/// `seed`, so use a new one for each draw of a chain.
bool bmi_density_values(bmi_density* density, const double* coordinates, size_t dimension, uint64_t seed,
                        double* values, size_t count, bmi_error** error);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
