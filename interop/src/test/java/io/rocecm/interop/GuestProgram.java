package io.rocecm.interop;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A shell command in the guest, followed through {@code linux-peer stream}. */
final class GuestProgram extends Program {
    private static final Pattern MARK = Pattern.compile("(.*)@@(group|exit) (\\d+)");

    private final Guest guest;
    private @Nullable Integer group;

    GuestProgram(Guest guest, String command) {
        super("guest: " + command, guest.stream(command));
        this.guest = guest;
    }

    @Override
    synchronized void onLine(String line) {
        Matcher mark = MARK.matcher(line);
        if (!mark.matches()) {
            super.onLine(line);
            return;
        }
        if (!mark.group(1).isEmpty()) {
            super.onLine(mark.group(1));
        }
        if (mark.group(2).equals("group")) {
            group = Integer.valueOf(mark.group(3));
            notifyAll();
        } else {
            onExit(Integer.parseInt(mark.group(3)));
        }
    }

    @Override
    int terminate() {
        signal("TERM");
        return awaitExit();
    }

    @Override
    void kill() {
        try {
            signal("KILL");
            awaitExit();
        } finally {
            cutOff();
        }
    }

    private void signal(String name) {
        if (isRunning()) {
            int target = waitFor("its process group", () -> Optional.ofNullable(group));
            new GuestProgram(guest, "kill -" + name + " -" + target).follow().awaitExit();
        }
    }
}
