/* The settings of XGBoost and LightGBM that are not one of ours by another name. */
#ifndef RT_TREE_SETTINGS_PEER_NAMES_H
#define RT_TREE_SETTINGS_PEER_NAMES_H

#include <reprotree/tree.h>

/* Replaces such a name and its value by ours, or the name by NULL if that asks for nothing new.
 * Fails if we cannot give it its owner's meaning. Any other name is left as it is. */
RT_CHECKED rt_status rt_translate_setting(const char **name, const char **value);

#endif
