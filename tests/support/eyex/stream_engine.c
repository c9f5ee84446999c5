/* A stand-in for Stream Engine, from its documented layouts, as version MAJOR. It shows nothing about a real EyeX. */
#include "person.h"

typedef struct { int64_t time_us; int32_t valid; float gaze[2]; } Point;
typedef struct { int64_t time_us; int32_t left_valid; float left[3]; int32_t right_valid; float right[3]; } Origin;
typedef struct {
    void (*on_point)(const Point *, void *);
    void (*on_origin)(const Origin *, void *);
    int64_t due_us;
} Device;

enum { NO_LICENCE = 2, CONNECTION_FAILED = 5 };
static const int64_t EPOCH_US = 5000000000;
static _Atomic int processing, licensed = 1;
void fake_license(int granted) { licensed = granted; }

int tobii_get_api_version(int *version) { int ours[] = {MAJOR, 1, 0, 3}; memcpy(version, ours, sizeof ours); return 0; }
int tobii_api_create(void **api, const void *allocator, const void *log) { *api = malloc(1); return 0; }
int tobii_api_destroy(void *api) { free(api); return 0; }
int tobii_system_clock(void *api, int64_t *time_us) { *time_us = now_us() + EPOCH_US; return 0; }
int tobii_enumerate_local_device_urls(void *api, void (*receive)(const char *, void *), void *user) {
    if (plugged) receive("tobii-ttp://EYEXC-1", user);
    return 0;
}
#if MAJOR >= 4
int tobii_device_create(void *api, const char *url, int field_of_use, Device **device) {
    misuses += field_of_use != 2;
#else
int tobii_device_create(void *api, const char *url, Device **device) {
#endif
    if (!licensed) return NO_LICENCE;
    *device = calloc(1, sizeof(Device));
    (*device)->due_us = now_us();
    return strcmp(url, "tobii-ttp://EYEXC-1") ? CONNECTION_FAILED : 0;
}
int tobii_device_destroy(Device *d) { misuses += processing || d->on_point || d->on_origin; free(d); return 0; }
int tobii_gaze_point_subscribe(Device *d, void *callback, void *user) { d->on_point = callback; return 0; }
int tobii_gaze_origin_subscribe(Device *d, void *callback, void *user) { d->on_origin = callback; return 0; }
int tobii_gaze_point_unsubscribe(Device *d) { d->on_point = NULL; return 0; }
int tobii_gaze_origin_unsubscribe(Device *d) { d->on_origin = NULL; return 0; }
int tobii_update_timesync(Device *d) { return 0; }

int tobii_device_process_callbacks(Device *d) {
    if (!plugged) return CONNECTION_FAILED;
    processing = 1;
    for (; d->due_us <= now_us(); d->due_us += tick_us) {
        if (!eyes_seen) continue;
        Point point = {d->due_us + EPOCH_US, 1, {look_x, look_y}};
        Origin origin = {point.time_us, eyes_seen & 1, {-30, 0, 640}, eyes_seen >> 1, {30, 0, 640}};
        sent++;
        d->on_point(&point, NULL);
        d->on_origin(&origin, NULL);
    }
    processing = 0;
    return 0;
}
