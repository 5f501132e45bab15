/* A reprotree model, as C99. It predicts with the library's bits, provided that the processor rounds
 * to nearest and keeps subnormal numbers. Call model_self_test once on each target.
 *
 * Its fingerprint is 4c6e2d48fb3081ed62e02600d26b39895b05e37b6d79462868a2f793a9d5991c. */
#include <float.h>
#include <math.h> /* for NAN and INFINITY; no function of libm is called */
#include <stdint.h>
#include <string.h>

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    defined(_M_FP_FAST) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "fast-math changes predictions; compile this file without it"
#endif
#if DBL_MANT_DIG != 53 || FLT_EVAL_METHOD == 2 || FLT_EVAL_METHOD < 0
#error "this file needs arithmetic in 64-bit doubles; on 32-bit x86, add -msse2 -mfpmath=sse"
#endif
#ifdef __clang__ /* which announces this part of fast-math by no macro */
#pragma clang fp reassociate(off)
#endif

/* ---- The interface ---- */

#ifdef __cplusplus
extern "C" {
#endif

/* `row` has a double for each feature, in the order of their names, and then any base margins. NAN
 * is a missing value, a boolean is 0 or 1, and a time is seconds. A category that is a number is
 * given as that number, and one that is text by model_level. `out` gets a value or a probability
 * for each output. Any number of threads may call this. */
void model_predict(double *out, const double *row);

/* What to put in a row for a category of text, or NAN if the model has no such text. For a cell that
 * looks like a number, as 3.10 does, try this first, and give the number if it returns NAN. */
double model_level(int feature, const char *text);

/* The number of stored rows whose predictions come out with other bits here. It should be 0. */
int model_self_test(void);

/* In UTF-8, and then NULL. There are none for features that had none. */
extern const char *const model_feature_names[], *const model_output_names[];
extern const int model_features, model_base_margins, model_outputs;

#ifdef __cplusplus
}
#endif

/* ---- The model ---- */

enum link { IDENTITY, LOG, LOGIT, SOFTMAX, SORTED };

/* A feature that some tree splits. A categorical one has a stretch of `numbers`, of `words`, or both.
 * A level's code is its place among the words, or the number's entry in `codes`. */
enum reading { NUMBER, TIME, LEVELS };
struct input {
    int32_t feature, reading, levels, first_number, numbers, first_word, words;
};

/* In a row, a word is 1 + its code, multiplied by this, so that it is taken for no number. */
#define WORD_MARK 0x1p-1000

/* A split sends a row to the node `next`, or to the one after. A CUT sends greater values than its
 * own right. A SET's value is where its levels start in `sets`, and they go apart from missing
 * values. Those go left, or with _RIGHT right. A leaf is its own `next`. */
enum kind { LEAF = 0, CUT = 1, CUT_RIGHT = 3, SET = 4, SET_RIGHT = 6 };
struct node {
    double value;
    uint32_t next;
    unsigned input : 29, kind : 3;
};

struct tree {
    uint32_t root, depth;
};

/* Each array ends with an item that is not counted, as C has no empty ones. */
#define FEATURES 13
#define BASE_MARGINS 0
#define OUTPUTS 3
#define LINK (int)SOFTMAX
#define INPUTS 12
#define TREES 60
#define HAS_SETS 0
#define IS_DEEP 0
#define MISSING_NUMBERS 0
#define MISSING_TIMES 0
#define TEST_ROWS 8

const int model_features = FEATURES, model_base_margins = BASE_MARGINS, model_outputs = OUTPUTS;
const char *const model_feature_names[] = {
    "alcohol",
    "malic_acid",
    "ash",
    "alcalinity_of_ash",
    "magnesium",
    "total_phenols",
    "flavanoids",
    "nonflavanoid_phenols",
    "proanthocyanins",
    "color_intensity",
    "hue",
    "od280/od315_of_diluted_wines",
    "proline",
    NULL};
const char *const model_output_names[] = {
    "0",
    "1",
    "2",
    NULL};

static const struct input inputs[] = {
    {0, NUMBER, 0, 0, 0, 0, 0},
    {1, NUMBER, 0, 0, 0, 0, 0},
    {2, NUMBER, 0, 0, 0, 0, 0},
    {3, NUMBER, 0, 0, 0, 0, 0},
    {4, NUMBER, 0, 0, 0, 0, 0},
    {5, NUMBER, 0, 0, 0, 0, 0},
    {6, NUMBER, 0, 0, 0, 0, 0},
    {8, NUMBER, 0, 0, 0, 0, 0},
    {9, NUMBER, 0, 0, 0, 0, 0},
    {10, NUMBER, 0, 0, 0, 0, 0},
    {11, NUMBER, 0, 0, 0, 0, 0},
    {12, NUMBER, 0, 0, 0, 0, 0},
    {0, NUMBER, 0, 0, 0, 0, 0}};
static const double numbers[] = {
    0};
static const int32_t codes[] = {
    0};
static const char *const words[] = {
    ""};
static const double missing_numbers[] = {
    0};
static const double missing_times[] = {
    0};
static const double base_margins[] = {
    -0x1.1aafdf71aa2eep+0,
    -0x1.d694c1b47db5ap-1,
    -0x1.4f8256595d1e8p+0,
    0};

static const struct node nodes[] = {
    /* Tree 0, from node 0 */
    {0x1.798p+9, 1, 11, CUT},
    {0x1.651eb851eb852p+1, 3, 2, CUT},
    {0x1.23d70a3d70a3ep+1, 5, 6, CUT_RIGHT},
    {-0x1.75c75cf86ae34p-4, 3, 0, LEAF},
    {-0x1.73398369a2d24p-4, 4, 0, LEAF},
    {0x1.947ae147ae148p-1, 7, 6, CUT},
    {0x1.7245be979f234p-3, 6, 0, LEAF},
    {-0x1.f4d83461c4af2p-6, 7, 0, LEAF},
    {-0x1.f487df7cd223p-6, 8, 0, LEAF},
    /* Tree 1, from node 9 */
    {0x1.e8f5c28f5c28fp+1, 10, 8, CUT_RIGHT},
    {0x1.798p+9, 12, 11, CUT},
    {0x1.399999999999ap+0, 14, 1, CUT_RIGHT},
    {0x1.2d3a33eea6f2ep-3, 12, 0, LEAF},
    {0x1.aeb851eb851ecp+1, 16, 8, CUT},
    {0x1.1dd60de2037e7p-4, 14, 0, LEAF},
    {0x1.d18p+8, 18, 11, CUT_RIGHT},
    {0x1.f13abfe82bdcap-4, 16, 0, LEAF},
    {0x1.707ba7a19878bp-4, 17, 0, LEAF},
    {-0x1.c6ca397d88d7dp-5, 18, 0, LEAF},
    {0x1.5ap+6, 20, 4, CUT_RIGHT},
    {-0x1.5d7cd4d70c988p-4, 20, 0, LEAF},
    {-0x1.822b225af4587p-4, 21, 0, LEAF},
    /* Tree 2, from node 22 */
    {0x1.0eb851eb851ecp+1, 23, 10, CUT_RIGHT},
    {0x1.a47ae147ae148p+1, 25, 8, CUT_RIGHT},
    {0x1.0147ae147ae14p+0, 27, 6, CUT_RIGHT},
    {-0x1.943437a6d9667p-13, 25, 0, LEAF},
    {0x1.6p+0, 29, 6, CUT},
    {-0x1.f1457ad4f33cdp-8, 27, 0, LEAF},
    {-0x1.579a827865503p-4, 28, 0, LEAF},
    {0x1.afb2ff2b87a28p-3, 29, 0, LEAF},
    {0x1.8b624ef3a4473p-3, 30, 0, LEAF},
    /* Tree 3, from node 31 */
    {0x1.798p+9, 32, 11, CUT},
    {0x1.651eb851eb852p+1, 34, 2, CUT},
    {0x1.13d70a3d70a3ep+1, 36, 6, CUT_RIGHT},
    {-0x1.644b75dad8fe8p-4, 34, 0, LEAF},
    {-0x1.5fcb975e44879p-4, 35, 0, LEAF},
    {-0x1.979f70ca7ef0fp-5, 36, 0, LEAF},
    {0x1.04p+7, 38, 4, CUT},
    {0x1.390d3af771943p-3, 38, 0, LEAF},
    {0x1.cacd894df0894p-4, 39, 0, LEAF},
    /* Tree 4, from node 40 */
    {0x1.e8f5c28f5c28fp+1, 41, 8, CUT_RIGHT},
    {0x1.798p+9, 43, 11, CUT},
    {0x1.399999999999ap+0, 45, 1, CUT_RIGHT},
    {0x1.09200ca81bbfp-3, 43, 0, LEAF},
    {0x1.aeb851eb851ecp+1, 47, 8, CUT},
    {0x1.260019101774ap-4, 45, 0, LEAF},
    {0x1.d18p+8, 49, 11, CUT_RIGHT},
    {0x1.c2d42c0843f65p-4, 47, 0, LEAF},
    {0x1.18236bd9726eep-4, 48, 0, LEAF},
    {-0x1.3d7a0725e0d51p-5, 49, 0, LEAF},
    {0x1.5ap+6, 51, 4, CUT_RIGHT},
    {-0x1.353557efa072p-4, 51, 0, LEAF},
    {-0x1.6f6241b2cd0f2p-4, 52, 0, LEAF},
    /* Tree 5, from node 53 */
    {0x1.6666666666666p+0, 54, 6, CUT_RIGHT},
    {0x1.d333333333334p+1, 56, 8, CUT_RIGHT},
    {0x1.e333333333333p+2, 58, 8, CUT},
    {-0x1.a7975ed88de1ap-5, 56, 0, LEAF},
    {0x1.7e49dacf07fa6p-3, 57, 0, LEAF},
    {-0x1.53e898453eefdp-4, 58, 0, LEAF},
    {-0x1.4cf20aabafed7p-4, 59, 0, LEAF},
    /* Tree 6, from node 60 */
    {0x1.798p+9, 61, 11, CUT},
    {0x1.651eb851eb852p+1, 63, 2, CUT},
    {0x1.13d70a3d70a3ep+1, 65, 6, CUT_RIGHT},
    {-0x1.54ecf86ea206p-4, 63, 0, LEAF},
    {-0x1.4ce493942b44p-4, 64, 0, LEAF},
    {-0x1.a386d9e5fb74ap-5, 65, 0, LEAF},
    {0x1.04p+7, 67, 4, CUT},
    {0x1.13a36572fbcb5p-3, 67, 0, LEAF},
    {0x1.684f13f3163a8p-4, 68, 0, LEAF},
    /* Tree 7, from node 69 */
    {0x1.bae147ae147aep+1, 70, 8, CUT_RIGHT},
    {0x1.009b968bc717bp-3, 70, 0, LEAF},
    {0x1.02cp+9, 72, 11, CUT_RIGHT},
    {0x1.547ae147ae148p-1, 74, 9, CUT_RIGHT},
    {0x1.451eb851eb852p+0, 76, 1, CUT_RIGHT},
    {-0x1.b3d68ed165788p-5, 74, 0, LEAF},
    {0x1.2cf16b304f24bp-4, 75, 0, LEAF},
    {-0x1.f4ba915667f57p-7, 76, 0, LEAF},
    {0x1.97d70a3d70a3ep+3, 78, 0, CUT_RIGHT},
    {0x1.bc28f5c28f5c2p+0, 80, 10, CUT},
    {-0x1.5c52f93c63cc4p-4, 79, 0, LEAF},
    {-0x1.5e88507e23c24p-4, 80, 0, LEAF},
    {-0x1.383be30c69f44p-4, 81, 0, LEAF},
    /* Tree 8, from node 82 */
    {0x1.6666666666666p+0, 83, 6, CUT_RIGHT},
    {0x1.d333333333334p+1, 85, 8, CUT_RIGHT},
    {0x1.e333333333333p+2, 87, 8, CUT},
    {-0x1.a66ffbd60b998p-5, 85, 0, LEAF},
    {0x1.43c2f31f89bb9p-3, 86, 0, LEAF},
    {-0x1.498dfe0165a97p-4, 87, 0, LEAF},
    {-0x1.3ba2d979c67p-4, 88, 0, LEAF},
    /* Tree 9, from node 89 */
    {0x1.798p+9, 90, 11, CUT},
    {0x1.651eb851eb852p+1, 92, 2, CUT},
    {0x1.23d70a3d70a3ep+1, 94, 6, CUT_RIGHT},
    {-0x1.471eb0454d628p-4, 92, 0, LEAF},
    {-0x1.394d4268c62adp-4, 93, 0, LEAF},
    {0x1.0e147ae147ae2p+0, 96, 6, CUT},
    {0x1.a051eb851eb85p+3, 98, 0, CUT_RIGHT},
    {-0x1.3196e693adafap-5, 96, 0, LEAF},
    {-0x1.2dcd6cabf2d04p-5, 97, 0, LEAF},
    {0x1.e754eb3c4da9cp-4, 98, 0, LEAF},
    {0x1.ef82c0455248p-4, 99, 0, LEAF},
    /* Tree 10, from node 100 */
    {0x1.e8f5c28f5c28fp+1, 101, 8, CUT_RIGHT},
    {0x1.798p+9, 103, 11, CUT},
    {0x1.399999999999ap+0, 105, 1, CUT_RIGHT},
    {0x1.b50cbc038817ap-4, 103, 0, LEAF},
    {0x1.aeb851eb851ecp+1, 107, 8, CUT},
    {0x1.2bb60633fed12p-4, 105, 0, LEAF},
    {0x1.d18p+8, 109, 11, CUT_RIGHT},
    {0x1.8b03d8118c124p-4, 107, 0, LEAF},
    {0x1.3a2cef90d4edp-5, 108, 0, LEAF},
    {-0x1.afdbf60c14aadp-7, 109, 0, LEAF},
    {0x1.5ap+6, 111, 4, CUT_RIGHT},
    {-0x1.be8c7b7d7dbbdp-5, 111, 0, LEAF},
    {-0x1.54942e919effp-4, 112, 0, LEAF},
    /* Tree 11, from node 113 */
    {0x1.6666666666666p+0, 114, 6, CUT_RIGHT},
    {0x1.d333333333334p+1, 116, 8, CUT_RIGHT},
    {0x1.e333333333333p+2, 118, 8, CUT},
    {-0x1.a56d0ebde66f2p-5, 116, 0, LEAF},
    {0x1.1bf348f37d733p-3, 117, 0, LEAF},
    {-0x1.404cabb5f0185p-4, 118, 0, LEAF},
    {-0x1.250ca79fe28cp-4, 119, 0, LEAF},
    /* Tree 12, from node 120 */
    {0x1.798p+9, 121, 11, CUT},
    {0x1.651eb851eb852p+1, 123, 2, CUT},
    {0x1.13d70a3d70a3ep+1, 125, 6, CUT_RIGHT},
    {-0x1.3b29d1abd0cb4p-4, 123, 0, LEAF},
    {-0x1.23a6313971796p-4, 124, 0, LEAF},
    {-0x1.aebe891a1e09cp-5, 125, 0, LEAF},
    {0x1.04p+7, 127, 4, CUT},
    {0x1.c6c37f254d74p-4, 127, 0, LEAF},
    {0x1.9d8364460c288p-5, 128, 0, LEAF},
    /* Tree 13, from node 129 */
    {0x1.f8f5c28f5c29p+1, 130, 8, CUT_RIGHT},
    {0x1.edcp+9, 132, 11, CUT},
    {0x1.399999999999ap+0, 134, 1, CUT_RIGHT},
    {0x1.678p+9, 136, 11, CUT},
    {-0x1.691cdf042068cp-6, 133, 0, LEAF},
    {0x1.2682361a69b13p-4, 134, 0, LEAF},
    {0x1.d18p+8, 138, 11, CUT_RIGHT},
    {0x1.90870889b77ap-4, 136, 0, LEAF},
    {0x1.aeb851eb851ecp+1, 140, 8, CUT},
    {-0x1.41e60c0730d23p-5, 138, 0, LEAF},
    {0x1.5ap+6, 142, 4, CUT_RIGHT},
    {0x1.aa61010eaca4dp-4, 140, 0, LEAF},
    {0x1.3cf38e1423685p-4, 141, 0, LEAF},
    {-0x1.3aeebf4f370bp-4, 142, 0, LEAF},
    {-0x1.4b8bee1708889p-4, 143, 0, LEAF},
    /* Tree 14, from node 144 */
    {0x1.6666666666666p+0, 145, 6, CUT_RIGHT},
    {0x1.d333333333334p+1, 147, 8, CUT_RIGHT},
    {0x1.9ae147ae147aep+0, 149, 5, CUT_RIGHT},
    {-0x1.a3d92c285b9c7p-5, 147, 0, LEAF},
    {0x1.fd3948a945dadp-4, 148, 0, LEAF},
    {-0x1.05b40a8f1705ep-4, 149, 0, LEAF},
    {-0x1.3887a83ada46cp-4, 150, 0, LEAF},
    /* Tree 15, from node 151 */
    {0x1.798p+9, 152, 11, CUT},
    {0x1.651eb851eb852p+1, 154, 2, CUT},
    {0x1.23d70a3d70a3ep+1, 156, 6, CUT_RIGHT},
    {-0x1.308c599fa018bp-4, 154, 0, LEAF},
    {-0x1.09b23a3ca2ec9p-4, 155, 0, LEAF},
    {0x1.96p+6, 158, 4, CUT_RIGHT},
    {0x1.a051eb851eb85p+3, 160, 0, CUT_RIGHT},
    {-0x1.339bcd678a407p-5, 158, 0, LEAF},
    {-0x1.34a05527fc7dbp-5, 159, 0, LEAF},
    {0x1.8ad839ce6bb37p-4, 160, 0, LEAF},
    {0x1.a3048e27a4e1p-4, 161, 0, LEAF},
    /* Tree 16, from node 162 */
    {0x1.bae147ae147aep+1, 163, 8, CUT_RIGHT},
    {0x1.96882f0d6fe7p-4, 163, 0, LEAF},
    {0x1.02cp+9, 165, 11, CUT_RIGHT},
    {0x1.547ae147ae148p-1, 167, 9, CUT_RIGHT},
    {0x1.451eb851eb852p+0, 169, 1, CUT_RIGHT},
    {-0x1.b1fcae775e592p-5, 167, 0, LEAF},
    {0x1.3128ee9fd15b8p-4, 168, 0, LEAF},
    {0x1.1d013fec1245ap-7, 169, 0, LEAF},
    {0x1.97d70a3d70a3ep+3, 171, 0, CUT_RIGHT},
    {0x1.e147ae147ae14p-1, 173, 6, CUT},
    {-0x1.3d17c7248532ep-4, 172, 0, LEAF},
    {-0x1.30d11d9bc3cb3p-4, 173, 0, LEAF},
    {-0x1.ceb1cc312c197p-5, 174, 0, LEAF},
    /* Tree 17, from node 175 */
    {0x1.6666666666666p+0, 176, 6, CUT_RIGHT},
    {0x1.d333333333334p+1, 178, 8, CUT_RIGHT},
    {0x1.d99999999999ap+2, 180, 8, CUT},
    {-0x1.9fc6d1325303fp-5, 178, 0, LEAF},
    {0x1.d081033c96c45p-4, 179, 0, LEAF},
    {-0x1.310f073727e33p-4, 180, 0, LEAF},
    {-0x1.ed1a36c16b8adp-5, 181, 0, LEAF},
    /* Tree 18, from node 182 */
    {0x1.798p+9, 183, 11, CUT},
    {0x1.651eb851eb852p+1, 185, 2, CUT},
    {0x1.13d70a3d70a3ep+1, 187, 6, CUT_RIGHT},
    {-0x1.270f7290dda8fp-4, 185, 0, LEAF},
    {-0x1.d70528dd29185p-5, 186, 0, LEAF},
    {-0x1.a6b441fcfcf3dp-5, 187, 0, LEAF},
    {0x1.04p+7, 189, 4, CUT},
    {0x1.8d49b89cc5871p-4, 189, 0, LEAF},
    {0x1.714074b9ff39dp-6, 190, 0, LEAF},
    /* Tree 19, from node 191 */
    {0x1.f8f5c28f5c29p+1, 192, 8, CUT_RIGHT},
    {0x1.edcp+9, 194, 11, CUT},
    {0x1.399999999999ap+0, 196, 1, CUT_RIGHT},
    {0x1.678p+9, 198, 11, CUT},
    {-0x1.c5ad36ff5431dp-6, 195, 0, LEAF},
    {0x1.12ef03a202858p-4, 196, 0, LEAF},
    {0x1.d18p+8, 200, 11, CUT_RIGHT},
    {0x1.63da4b5dab9b8p-4, 198, 0, LEAF},
    {0x1.aeb851eb851ecp+1, 202, 8, CUT},
    {-0x1.306d28cc81403p-6, 200, 0, LEAF},
    {0x1.5ap+6, 204, 4, CUT_RIGHT},
    {0x1.87bbcdae53ecfp-4, 202, 0, LEAF},
    {0x1.dd27f67f10bf7p-5, 203, 0, LEAF},
    {-0x1.11406e6976e77p-4, 204, 0, LEAF},
    {-0x1.390f780a3fad1p-4, 205, 0, LEAF},
    /* Tree 20, from node 206 */
    {0x1.6666666666666p+0, 207, 6, CUT_RIGHT},
    {0x1.d333333333334p+1, 209, 8, CUT_RIGHT},
    {0x1.9d70a3d70a3d8p+0, 211, 5, CUT_RIGHT},
    {-0x1.97e629e0ac159p-5, 209, 0, LEAF},
    {0x1.ae3e0fa73cebdp-4, 210, 0, LEAF},
    {-0x1.8ebe07f4867bap-5, 211, 0, LEAF},
    {-0x1.2b8b6f35a779bp-4, 212, 0, LEAF},
    /* Tree 21, from node 213 */
    {0x1.798p+9, 214, 11, CUT},
    {0x1.4c28f5c28f5c2p+1, 216, 6, CUT},
    {0x1.13d70a3d70a3ep+1, 218, 6, CUT_RIGHT},
    {-0x1.23a091a7d570fp-4, 216, 0, LEAF},
    {0x1.a1eb851eb851fp+3, 220, 0, CUT},
    {-0x1.9c87e6d813dp-5, 218, 0, LEAF},
    {0x1.04p+7, 222, 4, CUT},
    {-0x1.47fadb96b74b4p-4, 220, 0, LEAF},
    {-0x1.6f226ae39372p-8, 221, 0, LEAF},
    {0x1.7891616ab65cap-4, 222, 0, LEAF},
    {0x1.b044bee690cecp-7, 223, 0, LEAF},
    /* Tree 22, from node 224 */
    {0x1.98f5c28f5c28fp+3, 225, 0, CUT_RIGHT},
    {0x1.e147ae147ae14p-1, 227, 6, CUT_RIGHT},
    {0x1.5ep+6, 229, 4, CUT_RIGHT},
    {0x1.1a3d70a3d70a4p+1, 231, 2, CUT_RIGHT},
    {0x1.6f450d7897ab4p-4, 228, 0, LEAF},
    {0x1.7851eb851eb85p+0, 233, 7, CUT_RIGHT},
    {0x1.c666666666666p+1, 235, 8, CUT_RIGHT},
    {-0x1.575605d5ff4acp-5, 231, 0, LEAF},
    {-0x1.5786e39614506p-5, 232, 0, LEAF},
    {0x1.4404800f404ddp-5, 233, 0, LEAF},
    {0x1.4bcd0c02e9557p-5, 234, 0, LEAF},
    {-0x1.b5596078d7ad7p-7, 235, 0, LEAF},
    {0x1.70a3d70a3d70ap+0, 237, 1, CUT_RIGHT},
    {-0x1.2080d8b4aaea2p-4, 237, 0, LEAF},
    {-0x1.33b24b8277b21p-4, 238, 0, LEAF},
    /* Tree 23, from node 239 */
    {0x1.6666666666666p+0, 240, 6, CUT_RIGHT},
    {0x1.d333333333334p+1, 242, 8, CUT_RIGHT},
    {0x1.d99999999999ap+2, 244, 8, CUT},
    {-0x1.8ebeea4ca80b7p-5, 242, 0, LEAF},
    {0x1.923fdd48753b6p-4, 243, 0, LEAF},
    {-0x1.27609de29f67bp-4, 244, 0, LEAF},
    {-0x1.1da65301b1867p-5, 245, 0, LEAF},
    /* Tree 24, from node 246 */
    {0x1.798p+9, 247, 11, CUT},
    {0x1.4c28f5c28f5c2p+1, 249, 6, CUT},
    {0x1.23d70a3d70a3ep+1, 251, 6, CUT_RIGHT},
    {-0x1.1fa54fad3642cp-4, 249, 0, LEAF},
    {0x1.4dp+9, 253, 11, CUT},
    {0x1.96p+6, 255, 4, CUT_RIGHT},
    {0x1.fep+6, 257, 4, CUT},
    {-0x1.2c79be91a9db9p-4, 253, 0, LEAF},
    {0x1.918ef339b3e67p-8, 254, 0, LEAF},
    {-0x1.22abf6af6ce02p-5, 255, 0, LEAF},
    {-0x1.2549c1598a77bp-5, 256, 0, LEAF},
    {0x1.5eb8ce6c8be1p-4, 257, 0, LEAF},
    {0x1.12ce6c9b3ec59p-4, 258, 0, LEAF},
    /* Tree 25, from node 259 */
    {0x1.f8f5c28f5c29p+1, 260, 8, CUT_RIGHT},
    {0x1.edcp+9, 262, 11, CUT},
    {0x1.399999999999ap+0, 264, 1, CUT_RIGHT},
    {0x1.678p+9, 266, 11, CUT},
    {-0x1.e0720033dec57p-6, 263, 0, LEAF},
    {0x1.f3e3698b9ae8dp-5, 264, 0, LEAF},
    {0x1.d18p+8, 268, 11, CUT_RIGHT},
    {0x1.44625842512d5p-4, 266, 0, LEAF},
    {0x1.aeb851eb851ecp+1, 270, 8, CUT},
    {-0x1.77b2ec24a15fp-8, 268, 0, LEAF},
    {0x1.5ap+6, 272, 4, CUT_RIGHT},
    {0x1.72453297c85dbp-4, 270, 0, LEAF},
    {0x1.51729f462a5ep-5, 271, 0, LEAF},
    {-0x1.b4e7910fd57afp-5, 272, 0, LEAF},
    {-0x1.2b6eefe8f862ep-4, 273, 0, LEAF},
    /* Tree 26, from node 274 */
    {0x1.9333333333334p+0, 275, 6, CUT_RIGHT},
    {0x1.e8f5c28f5c28fp+1, 277, 8, CUT_RIGHT},
    {-0x1.2989791b91c0fp-4, 276, 0, LEAF},
    {-0x1.ac4ecb1c96dfp-5, 277, 0, LEAF},
    {0x1.786173fff54b3p-4, 278, 0, LEAF},
    /* Tree 27, from node 279 */
    {0x1.6dp+9, 280, 11, CUT_RIGHT},
    {0x1.18ccccccccccdp+4, 282, 3, CUT_RIGHT},
    {0x1.13d70a3d70a3ep+1, 284, 6, CUT_RIGHT},
    {0x1.047ae147ae148p+1, 286, 5, CUT},
    {-0x1.1a64dd03f9d9dp-4, 283, 0, LEAF},
    {-0x1.c4ade66410a4cp-5, 284, 0, LEAF},
    {0x1.a051eb851eb85p+3, 288, 0, CUT_RIGHT},
    {-0x1.1723cf8a64e7dp-4, 286, 0, LEAF},
    {-0x1.00828fb52f4a7p-4, 287, 0, LEAF},
    {0x1.82ce90af84c9dp-7, 288, 0, LEAF},
    {0x1.5fd3ccf2b1d4p-4, 289, 0, LEAF},
    /* Tree 28, from node 290 */
    {0x1.bae147ae147aep+1, 291, 8, CUT_RIGHT},
    {0x1.50c4341bacac6p-4, 291, 0, LEAF},
    {0x1.02cp+9, 293, 11, CUT_RIGHT},
    {0x1.547ae147ae148p-1, 295, 9, CUT_RIGHT},
    {0x1.451eb851eb852p+0, 297, 1, CUT_RIGHT},
    {-0x1.9541f2bf150d2p-5, 295, 0, LEAF},
    {0x1.13e52621ef05ap-4, 296, 0, LEAF},
    {0x1.5c3cdbeff38eep-6, 297, 0, LEAF},
    {0x1.97d70a3d70a3ep+3, 299, 0, CUT_RIGHT},
    {0x1.95c28f5c28f5cp+0, 301, 10, CUT},
    {-0x1.24737c25844f4p-4, 300, 0, LEAF},
    {-0x1.b26c6d58bd35dp-5, 301, 0, LEAF},
    {-0x1.3e22707669c8cp-5, 302, 0, LEAF},
    /* Tree 29, from node 303 */
    {0x1.9333333333334p+0, 304, 6, CUT},
    {0x1.e8f5c28f5c28fp+1, 306, 8, CUT_RIGHT},
    {-0x1.245f2f4b8e0d7p-4, 305, 0, LEAF},
    {-0x1.9e4e3910e046fp-5, 306, 0, LEAF},
    {0x1.18f5c28f5c29p+1, 308, 2, CUT_RIGHT},
    {0x1.61781d65576bfp-4, 308, 0, LEAF},
    {0x1.63dd5b16b3f1ep-4, 309, 0, LEAF},
    /* Tree 30, from node 310 */
    {0x1.6dp+9, 311, 11, CUT_RIGHT},
    {0x1.18ccccccccccdp+4, 313, 3, CUT_RIGHT},
    {0x1.13d70a3d70a3ep+1, 315, 6, CUT_RIGHT},
    {0x1.00ccccccccccdp+4, 317, 3, CUT},
    {-0x1.14a6e541942e1p-4, 314, 0, LEAF},
    {-0x1.b41425d00733p-5, 315, 0, LEAF},
    {0x1.a051eb851eb85p+3, 319, 0, CUT_RIGHT},
    {-0x1.0183869ded2fap-4, 317, 0, LEAF},
    {-0x1.c97e3f3faaa3p-5, 318, 0, LEAF},
    {0x1.ac7c3f9ea1bb5p-8, 319, 0, LEAF},
    {0x1.51f4a26a4f2ccp-4, 320, 0, LEAF},
    /* Tree 31, from node 321 */
    {0x1.98f5c28f5c28fp+3, 322, 0, CUT_RIGHT},
    {0x1.e147ae147ae14p-1, 324, 6, CUT_RIGHT},
    {0x1.5ep+6, 326, 4, CUT_RIGHT},
    {-0x1.3ae9bf53f1b5cp-5, 324, 0, LEAF},
    {0x1.463ecdaf182bp-4, 325, 0, LEAF},
    {0x1.3204673e214a3p-5, 326, 0, LEAF},
    {0x1.e8f5c28f5c28fp+1, 328, 8, CUT_RIGHT},
    {-0x1.f0dcc48c2dc5ap-7, 328, 0, LEAF},
    {-0x1.25d07a5fa1a8bp-4, 329, 0, LEAF},
    /* Tree 32, from node 330 */
    {0x1.9333333333334p+0, 331, 6, CUT},
    {0x1.e8f5c28f5c28fp+1, 333, 8, CUT_RIGHT},
    {-0x1.1f659ad6cde67p-4, 332, 0, LEAF},
    {-0x1.8f73d6772ffbcp-5, 333, 0, LEAF},
    {0x1.18f5c28f5c29p+1, 335, 2, CUT_RIGHT},
    {0x1.418fac0a14addp-4, 335, 0, LEAF},
    {0x1.53882eb23b6ccp-4, 336, 0, LEAF},
    /* Tree 33, from node 337 */
    {0x1.27ae147ae147bp+1, 338, 6, CUT_RIGHT},
    {0x1.af4p+9, 340, 11, CUT},
    {0x1.a051eb851eb85p+3, 342, 0, CUT_RIGHT},
    {-0x1.13ef53f459daap-4, 340, 0, LEAF},
    {-0x1.e7af8cfde8398p-5, 341, 0, LEAF},
    {0x1.451eb851eb852p+1, 344, 6, CUT_RIGHT},
    {0x1.6ep+6, 346, 4, CUT_RIGHT},
    {-0x1.59f07000eed1dp-6, 344, 0, LEAF},
    {-0x1.8680657fa28d2p-5, 345, 0, LEAF},
    {0x1.3abde78994eb6p-5, 346, 0, LEAF},
    {0x1.4944ba4e2e637p-4, 347, 0, LEAF},
    /* Tree 34, from node 348 */
    {0x1.bae147ae147aep+1, 349, 8, CUT_RIGHT},
    {0x1.3b6482aee3d2ep-4, 349, 0, LEAF},
    {0x1.02cp+9, 351, 11, CUT_RIGHT},
    {0x1.547ae147ae148p-1, 353, 9, CUT_RIGHT},
    {0x1.451eb851eb852p+0, 355, 1, CUT_RIGHT},
    {-0x1.7c77716547e67p-5, 353, 0, LEAF},
    {0x1.008bbe966d7fep-4, 354, 0, LEAF},
    {0x1.79b267aa63437p-6, 355, 0, LEAF},
    {0x1.97d70a3d70a3ep+3, 357, 0, CUT_RIGHT},
    {-0x1.1c28735741234p-5, 357, 0, LEAF},
    {-0x1.1c54fa2101fe7p-4, 358, 0, LEAF},
    /* Tree 35, from node 359 */
    {0x1.9333333333334p+0, 360, 6, CUT},
    {0x1.e8f5c28f5c28fp+1, 362, 8, CUT_RIGHT},
    {-0x1.1a9584fffb003p-4, 361, 0, LEAF},
    {-0x1.82e26cba6047ap-5, 362, 0, LEAF},
    {0x1.18f5c28f5c29p+1, 364, 2, CUT_RIGHT},
    {0x1.138ad89f20957p-4, 364, 0, LEAF},
    {0x1.46b1feb4a560ap-4, 365, 0, LEAF},
    /* Tree 36, from node 366 */
    {0x1.6dp+9, 367, 11, CUT_RIGHT},
    {0x1.18ccccccccccdp+4, 369, 3, CUT_RIGHT},
    {0x1.13d70a3d70a3ep+1, 371, 6, CUT_RIGHT},
    {-0x1.751cb337fce0cp-5, 369, 0, LEAF},
    {-0x1.0cf75b023e07ep-4, 370, 0, LEAF},
    {-0x1.923adbafe3aap-5, 371, 0, LEAF},
    {0x1.fep+6, 373, 4, CUT},
    {0x1.3c8b34373662dp-4, 373, 0, LEAF},
    {-0x1.f31b9fea7b1adp-10, 374, 0, LEAF},
    /* Tree 37, from node 375 */
    {0x1.f8f5c28f5c29p+1, 376, 8, CUT_RIGHT},
    {0x1.678p+9, 378, 11, CUT},
    {0x1.6p+0, 380, 1, CUT_RIGHT},
    {0x1.2d5e48c8a76ecp-4, 378, 0, LEAF},
    {0x1.bae147ae147aep+1, 382, 8, CUT},
    {0x1.399999999999ap+0, 384, 1, CUT},
    {0x1.02cp+9, 386, 11, CUT_RIGHT},
    {0x1.dfbada425e2c7p-5, 382, 0, LEAF},
    {-0x1.56670931aa114p-5, 383, 0, LEAF},
    {0x1.4e827be68d86cp-5, 384, 0, LEAF},
    {0x1.68700462d588bp-6, 385, 0, LEAF},
    {0x1.451eb851eb852p+0, 388, 7, CUT},
    {-0x1.13c4e6909c05bp-4, 387, 0, LEAF},
    {-0x1.cfa9151e16b5p-5, 388, 0, LEAF},
    {-0x1.691093d2dcebcp-7, 389, 0, LEAF},
    /* Tree 38, from node 390 */
    {0x1.6666666666666p+0, 391, 6, CUT_RIGHT},
    {0x1.d333333333334p+1, 393, 8, CUT_RIGHT},
    {0x1.970a3d70a3d71p-1, 395, 9, CUT_RIGHT},
    {-0x1.5209bcdd28b03p-5, 393, 0, LEAF},
    {0x1.401fd75847809p-4, 394, 0, LEAF},
    {-0x1.96f042a22b12p-8, 395, 0, LEAF},
    {-0x1.155ffd8cb74cbp-4, 396, 0, LEAF},
    /* Tree 39, from node 397 */
    {0x1.6dp+9, 398, 11, CUT_RIGHT},
    {0x1.18ccccccccccdp+4, 400, 3, CUT_RIGHT},
    {0x1.13d70a3d70a3ep+1, 402, 6, CUT_RIGHT},
    {-0x1.2b3bbbdfdbe1fp-5, 400, 0, LEAF},
    {-0x1.0a6fbdbb2bb84p-4, 401, 0, LEAF},
    {-0x1.82ff9a35cc7c7p-5, 402, 0, LEAF},
    {0x1.fep+6, 404, 4, CUT},
    {0x1.3314755e2dd26p-4, 404, 0, LEAF},
    {-0x1.fdee8d7a5f935p-9, 405, 0, LEAF},
    /* Tree 40, from node 406 */
    {0x1.bae147ae147aep+1, 407, 8, CUT_RIGHT},
    {0x1.29d22378b12f7p-4, 407, 0, LEAF},
    {0x1.97d70a3d70a3ep+3, 409, 0, CUT_RIGHT},
    {0x1.35c28f5c28f5cp+0, 411, 6, CUT_RIGHT},
    {0x1.5ep+6, 413, 4, CUT_RIGHT},
    {-0x1.7df5af05882d7p-5, 411, 0, LEAF},
    {0x1.10db24d4848adp-4, 412, 0, LEAF},
    {0x1.49907dfe004ffp-6, 413, 0, LEAF},
    {0x1.8147ae147ae14p+0, 415, 1, CUT_RIGHT},
    {-0x1.0f7a639c13ffbp-4, 415, 0, LEAF},
    {-0x1.13391ef7cf7cp-4, 416, 0, LEAF},
    /* Tree 41, from node 417 */
    {0x1.9333333333334p+0, 418, 6, CUT},
    {0x1.e8f5c28f5c28fp+1, 420, 8, CUT_RIGHT},
    {-0x1.11e089a1a601dp-4, 419, 0, LEAF},
    {-0x1.64ec68e4d4acep-5, 420, 0, LEAF},
    {0x1.6p+0, 422, 1, CUT_RIGHT},
    {0x1.947f91f61940dp-5, 422, 0, LEAF},
    {0x1.32694bdf31227p-4, 423, 0, LEAF},
    /* Tree 42, from node 424 */
    {0x1.27ae147ae147bp+1, 425, 6, CUT_RIGHT},
    {0x1.a54p+9, 427, 11, CUT},
    {0x1.a051eb851eb85p+3, 429, 0, CUT_RIGHT},
    {-0x1.040e9c7ab4b23p-4, 427, 0, LEAF},
    {-0x1.d0d5e0b63b7aap-5, 428, 0, LEAF},
    {0x1.470a3d70a3d7p+1, 431, 5, CUT_RIGHT},
    {0x1.72p+6, 433, 4, CUT_RIGHT},
    {-0x1.b0dafb2028434p-6, 431, 0, LEAF},
    {-0x1.5441e4b16024p-5, 432, 0, LEAF},
    {0x1.0765be7bb020fp-5, 433, 0, LEAF},
    {0x1.2deaaba49a2ecp-4, 434, 0, LEAF},
    /* Tree 43, from node 435 */
    {0x1.f8f5c28f5c29p+1, 436, 8, CUT_RIGHT},
    {0x1.678p+9, 438, 11, CUT},
    {0x1.6p+0, 440, 1, CUT_RIGHT},
    {0x1.1de40e91313fbp-4, 438, 0, LEAF},
    {0x1.bae147ae147aep+1, 442, 8, CUT},
    {0x1.004p+9, 444, 11, CUT},
    {0x1.02cp+9, 446, 11, CUT_RIGHT},
    {0x1.b99eb35843ca4p-5, 442, 0, LEAF},
    {-0x1.3e00747489ba8p-5, 443, 0, LEAF},
    {0x1.467ea4ec2e4c5p-5, 444, 0, LEAF},
    {0x1.340852c8eb3dp-6, 445, 0, LEAF},
    {-0x1.c4148d3971f5fp-6, 446, 0, LEAF},
    {-0x1.0cdf762b7cbep-4, 447, 0, LEAF},
    /* Tree 44, from node 448 */
    {0x1.9333333333334p+0, 449, 6, CUT},
    {0x1.d47ae147ae148p-1, 451, 9, CUT},
    {-0x1.0da6581cfb409p-4, 450, 0, LEAF},
    {0x1.276254fe99959p-4, 451, 0, LEAF},
    {-0x1.2655d66496243p-5, 452, 0, LEAF},
    /* Tree 45, from node 453 */
    {0x1.6dp+9, 454, 11, CUT_RIGHT},
    {0x1.f3d70a3d70a3ep+1, 456, 1, CUT},
    {0x1.13d70a3d70a3ep+1, 458, 6, CUT_RIGHT},
    {-0x1.0609a3f9c62ecp-4, 456, 0, LEAF},
    {-0x1.7dabf976a392p-6, 457, 0, LEAF},
    {-0x1.625123c865be3p-5, 458, 0, LEAF},
    {0x1.fap+6, 460, 4, CUT},
    {0x1.225d1821ed471p-4, 460, 0, LEAF},
    {0x1.80e74a36c4bfp-11, 461, 0, LEAF},
    /* Tree 46, from node 462 */
    {0x1.bae147ae147aep+1, 463, 8, CUT_RIGHT},
    {0x1.1b5a42e6ded33p-4, 463, 0, LEAF},
    {0x1.02cp+9, 465, 11, CUT_RIGHT},
    {0x1.547ae147ae148p-1, 467, 9, CUT_RIGHT},
    {0x1.4f5c28f5c28f6p+0, 469, 1, CUT_RIGHT},
    {-0x1.4b219966ea2ap-5, 467, 0, LEAF},
    {0x1.cd3ea11c77dcdp-5, 468, 0, LEAF},
    {0x1.cae949200ba5p-7, 469, 0, LEAF},
    {0x1.97d70a3d70a3ep+3, 471, 0, CUT_RIGHT},
    {-0x1.a784a847d1997p-7, 471, 0, LEAF},
    {-0x1.0de29b1d3786ep-4, 472, 0, LEAF},
    /* Tree 47, from node 473 */
    {0x1.9333333333334p+0, 474, 6, CUT},
    {0x1.e8f5c28f5c28fp+1, 476, 8, CUT_RIGHT},
    {-0x1.09864ed7329e7p-4, 475, 0, LEAF},
    {-0x1.4b3b7b3731034p-5, 476, 0, LEAF},
    {0x1.cp-1, 478, 9, CUT},
    {0x1.22235879d983p-4, 478, 0, LEAF},
    {0x1.32bdf3e0247cp-5, 479, 0, LEAF},
    /* Tree 48, from node 480 */
    {0x1.27ae147ae147bp+1, 481, 6, CUT_RIGHT},
    {0x1.a2cp+9, 483, 11, CUT},
    {0x1.a051eb851eb85p+3, 485, 0, CUT_RIGHT},
    {-0x1.f249a74cfdd12p-5, 483, 0, LEAF},
    {-0x1.d6b0216cdd58cp-5, 484, 0, LEAF},
    {0x1.2d9999999999ap+4, 487, 3, CUT_RIGHT},
    {0x1.76p+6, 489, 4, CUT_RIGHT},
    {-0x1.0bc10cca6cf83p-5, 487, 0, LEAF},
    {-0x1.2c01cf0cb9e4fp-5, 488, 0, LEAF},
    {0x1.06d84195e4003p-5, 489, 0, LEAF},
    {0x1.1e0924fe0f457p-4, 490, 0, LEAF},
    /* Tree 49, from node 491 */
    {0x1.f8f5c28f5c29p+1, 492, 8, CUT_RIGHT},
    {0x1.678p+9, 494, 11, CUT},
    {0x1.6p+0, 496, 1, CUT_RIGHT},
    {0x1.111778be5b627p-4, 494, 0, LEAF},
    {0x1.bae147ae147aep+1, 498, 8, CUT},
    {0x1.0b851eb851eb8p+0, 500, 9, CUT},
    {0x1.02cp+9, 502, 11, CUT_RIGHT},
    {0x1.9470f28eb69fep-5, 498, 0, LEAF},
    {-0x1.265abe3b719edp-5, 499, 0, LEAF},
    {0x1.eb32ee5b03bdp-6, 500, 0, LEAF},
    {0x1.00acd707ff173p-5, 501, 0, LEAF},
    {-0x1.54aa191d59d62p-6, 502, 0, LEAF},
    {-0x1.05b4635a53ad6p-4, 503, 0, LEAF},
    /* Tree 50, from node 504 */
    {0x1.9333333333334p+0, 505, 6, CUT},
    {0x1.d47ae147ae148p-1, 507, 9, CUT},
    {-0x1.056ad86f41dfbp-4, 506, 0, LEAF},
    {0x1.16a428f5a0b1ap-4, 507, 0, LEAF},
    {-0x1.1310aeddca90ep-5, 508, 0, LEAF},
    /* Tree 51, from node 509 */
    {0x1.6dp+9, 510, 11, CUT_RIGHT},
    {0x1.538p+9, 512, 11, CUT},
    {0x1.13d70a3d70a3ep+1, 514, 6, CUT_RIGHT},
    {-0x1.febf8df353a78p-5, 512, 0, LEAF},
    {-0x1.d2b8cc0a9a5d4p-7, 513, 0, LEAF},
    {-0x1.42b5a9f3f8b7ap-5, 514, 0, LEAF},
    {0x1.f4p+6, 516, 4, CUT},
    {0x1.13ea1dc005e5p-4, 516, 0, LEAF},
    {0x1.c2ac3171acff4p-9, 517, 0, LEAF},
    /* Tree 52, from node 518 */
    {0x1.98f5c28f5c28fp+3, 519, 0, CUT_RIGHT},
    {0x1.e147ae147ae14p-1, 521, 6, CUT_RIGHT},
    {0x1.5ep+6, 523, 4, CUT_RIGHT},
    {-0x1.034de1a55534bp-5, 521, 0, LEAF},
    {0x1.121b23726947bp-4, 522, 0, LEAF},
    {0x1.00d801a7bdcb5p-5, 523, 0, LEAF},
    {0x1.e8f5c28f5c28fp+1, 525, 8, CUT_RIGHT},
    {0x1.8e60c0813918ep-9, 525, 0, LEAF},
    {-0x1.084bc841b92c9p-4, 526, 0, LEAF},
    /* Tree 53, from node 527 */
    {0x1.9333333333334p+0, 528, 6, CUT},
    {0x1.ca3d70a3d70a4p-1, 530, 9, CUT},
    {-0x1.01516a1a67c3cp-4, 529, 0, LEAF},
    {0x1.148d564d72684p-4, 530, 0, LEAF},
    {-0x1.c371c7011e6ap-6, 531, 0, LEAF},
    /* Tree 54, from node 532 */
    {0x1.27ae147ae147bp+1, 533, 6, CUT_RIGHT},
    {-0x1.dcfd202ceca5cp-5, 533, 0, LEAF},
    {0x1.a051eb851eb85p+3, 535, 0, CUT_RIGHT},
    {0x1.30ccccccccccdp+4, 537, 3, CUT_RIGHT},
    {0x1.7ap+6, 539, 4, CUT_RIGHT},
    {-0x1.13ac94fd7c7ffp-5, 537, 0, LEAF},
    {-0x1.13eaebbf55704p-5, 538, 0, LEAF},
    {0x1.ff6ad3fc1e6cap-6, 539, 0, LEAF},
    {0x1.10241266eaeeap-4, 540, 0, LEAF},
    /* Tree 55, from node 541 */
    {0x1.bae147ae147aep+1, 542, 8, CUT_RIGHT},
    {0x1.09c338caf8d5p-4, 542, 0, LEAF},
    {0x1.02cp+9, 544, 11, CUT_RIGHT},
    {0x1.a8f5c28f5c28fp-1, 546, 9, CUT_RIGHT},
    {0x1.97d70a3d70a3ep+3, 548, 0, CUT_RIGHT},
    {-0x1.e539c9af1824cp-6, 546, 0, LEAF},
    {0x1.cab70e60fdf27p-5, 547, 0, LEAF},
    {-0x1.5dc1ef6fe28p-18, 548, 0, LEAF},
    {-0x1.ee286d0234c5cp-5, 549, 0, LEAF},
    /* Tree 56, from node 550 */
    {0x1.9333333333334p+0, 551, 6, CUT},
    {0x1.ca3d70a3d70a4p-1, 553, 9, CUT},
    {-0x1.fa1699e214834p-5, 552, 0, LEAF},
    {0x1.0d27a17277e1fp-4, 553, 0, LEAF},
    {-0x1.ad7ccdd212448p-6, 554, 0, LEAF},
    /* Tree 57, from node 555 */
    {0x1.6dp+9, 556, 11, CUT_RIGHT},
    {0x1.f3d70a3d70a3ep+1, 558, 1, CUT},
    {0x1.13d70a3d70a3ep+1, 560, 6, CUT_RIGHT},
    {-0x1.f14710aac4f18p-5, 558, 0, LEAF},
    {-0x1.2bf862dc0575ep-7, 559, 0, LEAF},
    {-0x1.2410e20969b9bp-5, 560, 0, LEAF},
    {0x1.f4p+6, 562, 4, CUT},
    {0x1.07a4b12b6789fp-4, 562, 0, LEAF},
    {0x1.86fd53e2162bcp-11, 563, 0, LEAF},
    /* Tree 58, from node 564 */
    {0x1.f8f5c28f5c29p+1, 565, 8, CUT_RIGHT},
    {0x1.678p+9, 567, 11, CUT},
    {0x1.6p+0, 569, 1, CUT_RIGHT},
    {0x1.00fd7e1aced54p-4, 567, 0, LEAF},
    {0x1.203cc358924bdp-7, 568, 0, LEAF},
    {0x1.cae2521e60d2ap-6, 569, 0, LEAF},
    {0x1.02cp+9, 571, 11, CUT_RIGHT},
    {-0x1.dbe289c1593bp-7, 571, 0, LEAF},
    {-0x1.f4b6c8990ff47p-5, 572, 0, LEAF},
    /* Tree 59, from node 573 */
    {0x1.9333333333334p+0, 574, 6, CUT},
    {0x1.ca3d70a3d70a4p-1, 576, 9, CUT},
    {-0x1.f1ae660038f47p-5, 575, 0, LEAF},
    {0x1.0630cd6f3637ap-4, 576, 0, LEAF},
    {-0x1.97189c0939181p-6, 577, 0, LEAF},
    {0, 578, 0, LEAF}};
static const struct tree trees[] = {
    {0, 3},
    {9, 4},
    {22, 3},
    {31, 3},
    {40, 4},
    {53, 2},
    {60, 3},
    {69, 5},
    {82, 2},
    {89, 3},
    {100, 4},
    {113, 2},
    {120, 3},
    {129, 4},
    {144, 2},
    {151, 3},
    {162, 5},
    {175, 2},
    {182, 3},
    {191, 4},
    {206, 2},
    {213, 3},
    {224, 4},
    {239, 2},
    {246, 3},
    {259, 4},
    {274, 2},
    {279, 3},
    {290, 5},
    {303, 3},
    {310, 3},
    {321, 3},
    {330, 3},
    {337, 3},
    {348, 4},
    {359, 3},
    {366, 3},
    {375, 4},
    {390, 2},
    {397, 3},
    {406, 4},
    {417, 3},
    {424, 3},
    {435, 3},
    {448, 2},
    {453, 3},
    {462, 4},
    {473, 3},
    {480, 3},
    {491, 3},
    {504, 2},
    {509, 3},
    {518, 3},
    {527, 2},
    {532, 3},
    {541, 3},
    {550, 2},
    {555, 3},
    {564, 3},
    {573, 2},
    {578, 0}};
static const uint32_t sets[] = {
    0};

static const double test_rows[] = {
    0x1.97d70a3d70a3fp+3,
    0x1.6000000000001p+0,
    0x1.18f5c28f5c291p+1,
    NAN,
    0x1.5ep+6,
    NAN,
    0x1.13d70a3d70a3fp+1,
    NAN,
    0x1.f8f5c28f5c291p+1,
    NAN,
    0x1.0eb851eb851ecp+1,
    0x1.6780000000001p+9,
    0x1.97d70a3d70a3fp+3,
    0x1.6p+0,
    NAN,
    0x1.2d9999999999ap+4,
    0x1.f4p+6,
    NAN,
    0x1.13d70a3d70a3fp+1,
    0x1.7851eb851eb85p+0,
    0x1.bae147ae147aep+1,
    NAN,
    0x1.0eb851eb851ecp+1,
    NAN,
    0x1.a051eb851eb85p+3,
    0x1.6p+0,
    0x1.651eb851eb853p+1,
    NAN,
    0x1.7a00000000001p+6,
    0x1.470a3d70a3d71p+1,
    0x1.27ae147ae147bp+1,
    NAN,
    0x1.f8f5c28f5c291p+1,
    0x1.547ae147ae148p-1,
    NAN,
    NAN,
    0x1.a051eb851eb86p+3,
    0x1.6p+0,
    0x1.18f5c28f5c29p+1,
    0x1.18ccccccccccdp+4,
    0x1.fap+6,
    0x1.470a3d70a3d71p+1,
    0x1.13d70a3d70a3ep+1,
    NAN,
    NAN,
    0x1.ca3d70a3d70a4p-1,
    0x1.bc28f5c28f5c3p+0,
    0x1.6780000000001p+9,
    0x1.98f5c28f5c28fp+3,
    0x1.4f5c28f5c28f7p+0,
    0x1.651eb851eb853p+1,
    NAN,
    0x1.7a00000000001p+6,
    0x1.470a3d70a3d71p+1,
    0x1.9333333333334p+0,
    0x1.451eb851eb852p+0,
    NAN,
    0x1.ca3d70a3d70a4p-1,
    NAN,
    0x1.678p+9,
    0x1.97d70a3d70a3ep+3,
    0x1.6p+0,
    0x1.18f5c28f5c29p+1,
    0x1.18ccccccccccdp+4,
    0x1.7600000000001p+6,
    0x1.470a3d70a3d7p+1,
    0x1.27ae147ae147cp+1,
    0x1.7851eb851eb86p+0,
    0x1.f8f5c28f5c29p+1,
    NAN,
    0x1.bc28f5c28f5c2p+0,
    NAN,
    0x1.97d70a3d70a3fp+3,
    0x1.8147ae147ae15p+0,
    0x1.18f5c28f5c29p+1,
    0x1.18ccccccccccdp+4,
    0x1.7600000000001p+6,
    NAN,
    0x1.9333333333335p+0,
    0x1.7851eb851eb85p+0,
    0x1.f8f5c28f5c291p+1,
    0x1.547ae147ae149p-1,
    0x1.bc28f5c28f5c3p+0,
    0x1.02cp+9,
    0x1.98f5c28f5c28fp+3,
    0x1.f3d70a3d70a3fp+1,
    0x1.651eb851eb852p+1,
    0x1.30ccccccccccep+4,
    0x1.7a00000000001p+6,
    NAN,
    0x1.e147ae147ae14p-1,
    NAN,
    0x1.bae147ae147afp+1,
    0x1.ca3d70a3d70a5p-1,
    NAN,
    0x1.02cp+9,
    0};
static const double test_predictions[] = {
    0x1.089af59fbb28ep-2,
    0x1.eb2b3da2a9e11p-2,
    0x1.0c39ccbd9af61p-2,
    0x1.283d93a2973f5p-4,
    0x1.c9c0594c0f7e1p-1,
    0x1.137f43f9d9a0ep-5,
    0x1.ef7d81e23de8dp-2,
    0x1.5d7b164f0baf5p-2,
    0x1.660ecf9d6ccfap-3,
    0x1.2c53189cdd0ecp-2,
    0x1.b6df46d53556ap-2,
    0x1.1ccda08ded9a9p-2,
    0x1.3401acde4ecaep-3,
    0x1.6912b0d2c633dp-2,
    0x1.fcec78be1266dp-2,
    0x1.f88df7ed76f8dp-3,
    0x1.4eab213fc0309p-1,
    0x1.998b06271089ap-4,
    0x1.46a7ca25eb9b8p-3,
    0x1.57714beae7f6p-1,
    0x1.5b93062e748c7p-3,
    0x1.eec90080f4e34p-5,
    0x1.aec8d68140b9bp-1,
    0x1.9254cbb57fc17p-4,
    0};

/* ---- Reading a row ---- */

static int is_listed(double value, const double *list, int count)
{
    int found = 0;
    for (int i = 0; i < count; i++)
        found |= value == list[i];
    return found;
}

static int32_t find_level(const struct input *input, double value)
{
    if (value >= WORD_MARK && value <= input->words * WORD_MARK)
        return (int32_t)(value / WORD_MARK) - 1;
    int32_t low = input->first_number, high = low + input->numbers;
    const int32_t end = high;
    while (low < high) {
        const int32_t middle = low + (high - low) / 2;
        if (numbers[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low < end && numbers[low] == value ? codes[low] : input->levels;
}

/* A number, or NAN; or a level's code, where the one after the last is for missing values. */
static double read_input(const struct input *input, double value)
{
    if (HAS_SETS && input->reading == LEVELS)
        return find_level(input, value);
    if (MISSING_TIMES && input->reading == TIME && is_listed(value, missing_times, MISSING_TIMES))
        return NAN;
    return is_listed(value, missing_numbers, MISSING_NUMBERS) ? NAN : value;
}

double model_level(int feature, const char *text)
{
    const struct input *input = inputs;
    while (input < inputs + INPUTS && input->feature != feature)
        input++;
    int32_t low = 0, high = text ? input->words : 0;
    while (low < high) {
        const int32_t middle = low + (high - low) / 2;
        const int order = strcmp(words[input->first_word + middle], text);
        if (order == 0)
            return (middle + 1) * WORD_MARK;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NAN;
}

/* ---- The trees ---- */

static inline uint32_t step(uint32_t at, const double *x)
{
    const struct node *node = &nodes[at];
    const double value = x[node->input];
    if (HAS_SETS && node->kind & SET) {
        const uint32_t level = (uint32_t)value;
        const uint32_t is_apart = sets[(uint32_t)node->value + level / 32] >> level % 32 & 1;
        return node->next + (is_apart ^ (node->kind == SET_RIGHT));
    }
    return node->next + (((value > node->value) | (value != value) << 1) & node->kind ? 1 : 0);
}

/* Eight trees go abreast and take no branch, so their loads overlap. Leaves are added in order. */
static void add_leaves(double *margins, const double *x)
{
    for (int32_t first = 0; first < TREES; first += 8) {
        uint32_t at[8], depth = 0;
        for (int i = 0; i < 8; i++) {
            const struct tree *tree = &trees[first + i < TREES ? first + i : TREES];
            at[i] = tree->root;
            depth = tree->depth > depth ? tree->depth : depth;
        }
        uint32_t a = at[0], b = at[1], c = at[2], d = at[3];
        uint32_t e = at[4], f = at[5], g = at[6], h = at[7];
        for (; depth > 0; depth--) {
            const uint32_t before = a + b + c + d + e + f + g + h;
            a = step(a, x), b = step(b, x), c = step(c, x), d = step(d, x);
            e = step(e, x), f = step(f, x), g = step(g, x), h = step(h, x);
            if (IS_DEEP && a + b + c + d + e + f + g + h == before)
                break;
        }
        const uint32_t leaves[8] = {a, b, c, d, e, f, g, h};
        for (int i = 0; i < 8 && first + i < TREES; i++)
            margins[(first + i) % OUTPUTS] += nodes[leaves[i]].value;
    }
}

/* ---- From margins to predictions ---- */

/* No compiler can then fuse the operation that gave x with the next, as into a multiply-add. */
static double rounded(double x)
{
    volatile double stored = x;
    return stored;
}

static double power_of_two(int exponent)
{
    const uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

/* reprotree's own: 2^k exp(r), where |r| <= (ln 2) / 2 and exp(r) is Taylor's series to r^13. */
static double exponential(double x)
{
    static const double inverse_factorials[] = {
        0x1.1eed8eff8d898p-29, 0x1.ae64567f544e4p-26, 0x1.27e4fb7789f5cp-22, 0x1.71de3a556c734p-19,
        0x1.a01a01a01a01ap-16, 0x1.a01a01a01a01ap-13, 0x1.6c16c16c16c17p-10, 0x1.1111111111111p-7,
        0x1.5555555555555p-5,  0x1.5555555555555p-3,  0x1p-1};
    if (x != x)
        return x;
    x = x < -750 ? -750 : x > 710 ? 710 : x;
    const double k = rounded(rounded(x * 0x1.71547652b82fep+0) + 0x1.8p52) - 0x1.8p52;
    const double high = x - rounded(k * 0x1.62e42feep-1), low = rounded(k * 0x1.a39ef35793c76p-33);
    const double r = high - low;
    double q = 0x1.6124613a86d09p-33;
    for (int i = 0; i < 11; i++)
        q = rounded(q * r) + inverse_factorials[i];
    const double fraction = 1 + (high + (rounded(r * r * q) - low));
    const int half = ((int)k + 2046) / 2 - 1023;
    return rounded(fraction * power_of_two(half) * power_of_two((int)k - half));
}

static void softmax(double *m)
{
    double largest = m[0], sum = 0;
    for (int k = 1; k < OUTPUTS; k++)
        largest = m[k] > largest ? m[k] : largest;
    for (int k = 0; k < OUTPUTS; k++)
        sum += m[k] = exponential(m[k] - largest);
    for (int k = 0; k < OUTPUTS; k++)
        m[k] /= rounded(sum);
}

static void sort(double *m)
{
    for (int k = 1; k < OUTPUTS; k++) {
        const double value = m[k];
        int place = k;
        for (; place > 0 && m[place - 1] > value; place--)
            m[place] = m[place - 1];
        m[place] = value;
    }
}

static void respond(double *m)
{
    if (LINK == (int)LOGIT) {
        const double e = exponential(*m > 0 ? -*m : *m), larger = rounded(1 / (1 + e));
        *m = *m >= 0 ? larger : e * larger;
    }
    if (LINK == (int)SOFTMAX)
        softmax(m);
    if (LINK == (int)SORTED)
        sort(m);
    for (int k = 0; LINK == (int)LOG && k < OUTPUTS; k++)
        m[k] = exponential(m[k]);
}

void model_predict(double *out, const double *row)
{
    double x[INPUTS + 1], margins[OUTPUTS];
    for (int32_t i = 0; i < INPUTS; i++)
        x[i] = read_input(&inputs[i], row[inputs[i].feature]);
    x[INPUTS] = 0;
    for (int k = 0; k < OUTPUTS; k++)
        margins[k] = BASE_MARGINS ? row[FEATURES + k] + 0.0 : base_margins[k];
    add_leaves(margins, x);
    respond(margins);
    memcpy(out, margins, sizeof margins);
}

int model_self_test(void)
{
    int wrong = 0;
    for (int r = 0; r < TEST_ROWS; r++) {
        const volatile double *row = test_rows + r * INPUTS; /* or the compiler might do the sums */
        double x[INPUTS + 1] = {0}, margins[OUTPUTS];
        for (int32_t i = 0; i < INPUTS; i++)
            x[i] = read_input(&inputs[i], row[i]);
        for (int k = 0; k < OUTPUTS; k++)
            margins[k] = rounded(base_margins[k]);
        add_leaves(margins, x);
        respond(margins);
        wrong += memcmp(margins, test_predictions + r * OUTPUTS, sizeof margins) != 0;
    }
    return wrong;
}
