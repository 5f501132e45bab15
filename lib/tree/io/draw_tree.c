/* One tree, as indented text or for Graphviz. */
#include "runtime/host_state.h"
#include "tree/io/common_tree.h"

#include <stdlib.h>

static void write_text(FILE *stream, const rt_common_model *form, size_t n, int depth)
{
    const rt_common_node *node = &form->trees->nodes[n];
    fprintf(stream, "%*s%zu: ", 2 * depth, "", n);
    rt_write_node(stream, form, node);
    fputc('\n', stream);
    if (!node->leaf) {
        write_text(stream, form, node->yes, depth + 1);
        write_text(stream, form, node->no, depth + 1);
    }
}

/* Inside quotes, Graphviz still reads escapes such as \N, and entities such as &lt;. It also
 * limits the length of a line and of a string, so a long list of levels is cut into several. */
static rt_status write_label(FILE *stream, const rt_common_model *form, const rt_common_node *node)
{
    enum { LINE_BYTES = 60 };
    char *text = NULL;
    size_t length = 0;
    FILE *memory = open_memstream(&text, &length);
    if (memory)
        rt_write_question(memory, form, node);
    const bool whole = memory && fclose(memory) == 0;
    for (size_t i = 0, line_start = 0; whole && i < length; i++) {
        if (text[i] == '"' || text[i] == '\\')
            fputc('\\', stream);
        fputc(text[i], stream);
        if (text[i] == '&')
            fputs("amp;", stream);
        if (text[i] == ' ' && i - line_start > LINE_BYTES) {
            fputs("\\n\" + \"", stream);
            line_start = i;
        }
    }
    free(text);
    return whole ? RT_OK : RT_FAIL(RT_ERROR_MEMORY, "out of memory");
}

static rt_status write_graphviz(FILE *stream, const rt_common_model *form)
{
    fputs("digraph tree {\n  node [shape=box];\n", stream);
    for (size_t n = 0; n < form->trees->count; n++) {
        const rt_common_node *node = &form->trees->nodes[n];
        fprintf(stream, "  %zu [label=\"", n);
        RT_TRY(write_label(stream, form, node));
        if (node->leaf) {
            fprintf(stream, "\\ncover %.6g\", style=rounded];\n", node->cover);
            continue;
        }
        fprintf(stream, "\\ngain %.6g, cover %.6g\"];\n", node->gain, node->cover);
        fprintf(stream, "  %zu -> %zu [label=\"yes%s\"];\n", n, node->yes,
                node->missing == node->yes ? ", missing" : "");
        fprintf(stream, "  %zu -> %zu [label=\"no%s\"];\n", n, node->no,
                node->missing == node->no ? ", missing" : "");
    }
    fputs("}\n", stream);
    return RT_OK;
}

rt_status rt_model_write_tree(FILE *stream, const rt_model *model, size_t tree,
                              rt_tree_format format)
{
    RT_STANDARD_STATE();
    if ((unsigned)format > RT_TREE_GRAPHVIZ)
        return RT_FAIL(RT_ERROR_ARGUMENT, "unknown format of tree %d", (int)format);
    if (tree >= rt_model_trees(model))
        return RT_FAIL(RT_ERROR_ARGUMENT, "there is no tree %zu; the model has %zu, counted from 0",
                       tree, rt_model_trees(model));
    rt_common_model form = {0};
    rt_status status = rt_common_model_of(&form, model, (rt_range){tree, 1});
    if (status == RT_OK && format == RT_TREE_TEXT)
        write_text(stream, &form, 0, 0);
    else if (status == RT_OK)
        status = write_graphviz(stream, &form);
    rt_arena_release(&form.arena);
    return status;
}
