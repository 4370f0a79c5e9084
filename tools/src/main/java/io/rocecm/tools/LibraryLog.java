package io.rocecm.tools;

import io.rocecm.tools.cli.Faults;
import java.util.logging.ConsoleHandler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * Sets up the log of the libraries, when one first uses it. An event loop logs whatever a task throws and carries on,
 * which after running out of memory or stack would leave it half dead.
 */
public final class LibraryLog {
    public LibraryLog() {
        ConsoleHandler handler = new ConsoleHandler();
        handler.setFilter(LibraryLog::isSurvivable);
        Logger.getLogger("").addHandler(handler);
    }

    private static boolean isSurvivable(LogRecord entry) {
        if (entry.getThrown() instanceof VirtualMachineError fatal) {
            Faults.escalate(fatal);
            return false;
        }
        return true;
    }
}
