/* What a reply's headers allow a private cache to do, by RFC 9111. */
#pragma once

#include "io/transfer.h"

bool ofly_may_store(const ofly_reply *reply);

/* Unix time until which it may be used without asking; 0 if it may not. */
double ofly_fresh_until(const ofly_reply *reply);

/* A hash of its ETag or date; 0 if it has neither. */
uint64_t ofly_validator_of(const ofly_reply *reply);

/* The ETag with which to ask whether it still holds, or "". */
const char *ofly_usable_etag(const ofly_reply *reply);

/* Whether its validator will tell a later run that the file has changed. */
bool ofly_validator_lasts(const ofly_reply *reply);
