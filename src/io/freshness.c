#include "io/freshness.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

/* What follows the first member of a list that starts with the word `name`, or NULL. */
static const char *member(const ofly_reply *reply, const char *header, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = ofly_reply_text(reply, header); *(at += strspn(at, ", \t"));) {
        if (g_ascii_strncasecmp(at, name, length) == 0 && strchr("=,; \t", at[length]))
            return at + length;
        for (bool quoted = false; *at && (quoted || *at != ','); at++) quoted ^= *at == '"';
    }
    return NULL;
}

/* Digits alone, perhaps quoted; else 0. */
static double seconds_in(const char *text)
{
    text += *text == '"';
    size_t digits = strspn(text, "0123456789");
    return digits && strchr("\", \t", text[digits]) ? g_ascii_strtod(text, NULL) : 0;
}

bool ofly_may_store(const ofly_reply *reply)
{
    return !member(reply, "cache-control", "no-store") && !member(reply, "vary", "*");
}

double ofly_fresh_until(const ofly_reply *reply)
{
    /* A redirect may lead elsewhere next time, and another token may get another file. */
    if (reply->redirected || member(reply, "cache-control", "no-cache") ||
        member(reply, "vary", "authorization"))
        return 0;
    const char *max_age = member(reply, "cache-control", "max-age");
    double life = max_age ? seconds_in(max_age + (*max_age == '='))
                          : ofly_reply_date(reply, "expires") - ofly_reply_now(reply);
    life -= seconds_in(ofly_reply_text(reply, "age"));
    return life > 0 ? reply->asked_at + life : 0;
}

static bool is_weak(const char *etag)
{
    return g_str_has_prefix(etag, "W/");
}

uint64_t ofly_validator_of(const ofly_reply *reply)
{
    const char *etag = ofly_reply_text(reply, "etag");
    const char *date = *etag && !is_weak(etag) ? "" : ofly_reply_text(reply, "last-modified");
    g_autofree char *text = g_strconcat(etag, date, NULL);
    return *text ? XXH3_64bits(text, strlen(text)) : 0;
}

const char *ofly_usable_etag(const ofly_reply *reply)
{
    /* A weak one promises the same meaning, not the same bytes, so it cannot join ranges. */
    const char *etag = ofly_reply_text(reply, "etag");
    return is_weak(etag) && reply->status == 206 ? "" : etag;
}

bool ofly_validator_lasts(const ofly_reply *reply)
{
    /* A file may change again within the second of its date. */
    return *ofly_usable_etag(reply) ||
           ofly_reply_date(reply, "last-modified") < ofly_reply_now(reply);
}
