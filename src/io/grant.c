#include "io/grant.h"

#include <stdlib.h>
#include <string.h>

#define TAG "hidden-"

typedef struct {
    ofly_grant *grant;
    char *query; /* What references have added to the root's. */
    unsigned number;
} tag;

static GMutex lock;
static GPtrArray *tags;
static GHashTable *tags_by_meaning;

static const tag *tag_of(const ofly_url *name)
{
    if (!tags || !g_str_has_prefix(name->user, TAG)) return NULL;
    uint64_t number;
    if (!g_ascii_string_to_unsigned(name->user + strlen(TAG), 10, 1, tags->len, &number, NULL))
        return NULL;
    const tag *found = tags->pdata[number - 1];
    return g_str_equal(found->grant->root.origin, name->origin) ? found : NULL;
}

/* Takes over `meaning`. A new tag has no grant yet. */
static tag *tag_for(char *meaning, const char *query)
{
    if (!tags) {
        tags = g_ptr_array_new();
        tags_by_meaning = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    tag *found = g_hash_table_lookup(tags_by_meaning, meaning);
    if (!found) {
        found = g_memdup2(&(tag){NULL, g_strdup(query), tags->len + 1}, sizeof(tag));
        g_ptr_array_add(tags, found);
    }
    g_hash_table_insert(tags_by_meaning, meaning, found);
    return found;
}

static char *tagged(const ofly_url *url, const tag *mark)
{
    const char *host = strchr(url->origin, '/') + 2;
    return g_strdup_printf("%.*s" TAG "%u@%s%s", (int)(host - url->origin), url->origin,
                           mark->number, host, url->path);
}

static ofly_grant *grant_for(const ofly_url *url, const char *endpoint)
{
    tag *mark =
        tag_for(g_strjoin(" ", url->origin, url->path, url->query, url->user, endpoint, NULL), "");
    if (mark->grant) return mark->grant;
    ofly_grant *grant = mark->grant = g_new0(ofly_grant, 1);
    grant->root_name = tagged(url, mark);
    grant->endpoint = g_strdup(endpoint);
    grant->root = (ofly_url){g_strdup(url->origin), g_strdup(url->user), g_strdup(url->path),
                             g_strdup(url->query)};
    g_hash_table_insert(tags_by_meaning, g_strdup_printf("%p ", (void *)grant), mark);
    return grant;
}

/* Google's tiles: the root has a key, and its references a session. That moves into the grant, so
 * that a renewal reaches the names that were made before it. */
static char *take_session(ofly_grant *grant, const char *query)
{
    g_autofree char *key = ofly_query_get(grant->root.query, "key");
    g_autofree char *session = ofly_query_get(query, "session");
    if (!key || !session) return g_strdup(query);
    if (!grant->session) grant->session = g_steal_pointer(&session);
    g_autofree char *rest = ofly_query_without(query, "session");
    return ofly_query_without(rest, "key");
}

static char *name_within(const tag *parent, const ofly_url *url)
{
    g_autofree char *own = take_session(parent->grant, url->query);
    g_autofree char *query = ofly_query_merge(own, parent->query);
    tag *mark = tag_for(g_strdup_printf("%p %s", (void *)parent->grant, query), query);
    mark->grant = parent->grant;
    return tagged(url, mark);
}

char *ofly_grant_name(const ofly_url *url, const ofly_url *parent)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    bool inherits = parent && !*url->user && g_str_equal(url->origin, parent->origin);
    const tag *mark = inherits ? tag_of(parent) : parent ? NULL : tag_of(url);
    if (mark) return name_within(mark, url);
    if (*url->user || *url->query) return g_strdup(grant_for(url, NULL)->root_name);
    return g_strconcat(url->origin, url->path, NULL);
}

static void replace(char **text, const char *with)
{
    g_free(*text);
    *text = g_strdup(with);
}

void ofly_grant_reissue(ofly_grant *grant, const ofly_url *url, const char *bearer)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!g_str_equal(url->origin, grant->root.origin)) return;
    replace(&grant->root.query, url->query);
    replace(&grant->bearer, bearer);
}

ofly_grant *ofly_grant_from_endpoint(const char *endpoint, const ofly_url *url, const char *bearer)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    ofly_grant *grant = grant_for(url, endpoint);
    replace(&grant->bearer, bearer);
    return grant;
}

void ofly_grant_set_session(ofly_grant *grant, const char *session)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    replace(&grant->session, session);
}

static char *authorization_of(const ofly_grant *grant)
{
    if (grant->bearer) return g_strconcat("Bearer ", grant->bearer, NULL);
    if (!*grant->root.user) return NULL;
    g_autoptr(GString) pair = ofly_percent_decode(grant->root.user, strlen(grant->root.user));
    if (!strchr(grant->root.user, ':')) g_string_append_c(pair, ':');
    g_autofree char *encoded = g_base64_encode((const guchar *)pair->str, pair->len);
    return g_strconcat("Basic ", encoded, NULL);
}

ofly_address ofly_address_of(const char *name)
{
    ofly_address address = {.url = ofly_url_split(name)};
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    const tag *mark = tag_of(&address.url);
    if (!mark) return address;
    ofly_grant *grant = address.grant = mark->grant;
    address.generation = grant->generation;
    address.authorization = authorization_of(grant);
    address.has_session = grant->session && !g_str_equal(name, grant->root_name);
    g_autofree char *query = ofly_query_merge(mark->query, grant->root.query);
    g_autofree char *session =
        address.has_session ? g_strconcat("session=", grant->session, NULL) : g_strdup("");
    g_free(address.url.query);
    address.url.query = ofly_query_merge(query, session);
    return address;
}

void ofly_address_clear(ofly_address *address)
{
    ofly_url_clear(&address->url);
    g_free(address->authorization);
}
