#ifndef RT_TREE_IO_SETTINGS_JSON_H
#define RT_TREE_IO_SETTINGS_JSON_H

#include <jansson.h>
#include <reprotree/tree.h>

/* Every setting's text by its name, or NULL if one is not UTF-8 or memory ran out. */
static inline json_t *rt_settings_json(const rt_settings *settings)
{
    json_t *object = json_object();
    for (size_t i = 0; rt_setting_at(i); i++) {
        const char *name = rt_setting_at(i)->name;
        char buffer[RT_SETTING_TEXT_BYTES];
        if (json_object_set_new(object, name,
                                json_string(rt_settings_get(buffer, settings, name))) != 0) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}

#endif
