/* What both fake libraries share: the person in front of them, the cable, and the tests' handles on these. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static _Atomic double look_x = 0.5, look_y = 0.5;
static _Atomic int plugged = 1, eyes_seen = 3 /* bit 0: left, bit 1: right */, sent, misuses, tick_us = 15000;

void fake_look(double x, double y) { look_x = x; look_y = y; }
void fake_plug(int in) { plugged = in; }
void fake_see(int eyes) { eyes_seen = eyes; }
void fake_tick(int us) { tick_us = us; }
int fake_sent(void) { return sent; }
int fake_misuses(void) { return misuses; }

static int64_t now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}
