#include "services.h"

#include "control.h"
#include "interpose.h"
#include "message.h"
#include "probe.h"
#include "process.h"
#include "roll_call.h"
#include "settings.h"
#include "watch/watch.h"

static unsigned enter(unsigned *site, const char *where)
{
    control_poll();
    return probe_enter(site, where, NULL, 0);
}

EXPORTED const struct message_services *__instr_message_services(void)
{
    static const struct message_services services = {enter,        note_record,   note_attach,
                                                     watch_now_ns, message_parts, roll_answer,
                                                     roll_is_full, roll_remove};
    return process_is_traced() && settings.classes & CLASS_MESSAGES ? &services : NULL;
}
