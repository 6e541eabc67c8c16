/* Names one instantiation of a template, as nearly the same for gcc and clang as they allow. */
#ifndef INSTANCE_NAME_H
#define INSTANCE_NAME_H

/*
 * `name` is the template's, such as "geo::Bag<T>::put(T)", and `signature` is the instantiation's
 * __PRETTY_FUNCTION__. Returns "geo::Bag<int>::put(int)", for g_free. Both may hold any bytes.
 */
char *instance_name(const char *name, const char *signature);

#endif
