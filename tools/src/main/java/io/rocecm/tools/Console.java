package io.rocecm.tools;

import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

/** Results on standard output and all else on standard error, in whole flushed lines of UTF-8. Thread-safe. */
final class Console {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

    private final PrintWriter out;
    private final PrintWriter err;

    Console(OutputStream out, OutputStream err) {
        this.out = new PrintWriter(out, true, StandardCharsets.UTF_8);
        this.err = new PrintWriter(err, true, StandardCharsets.UTF_8);
    }

    void line(String text) {
        out.println(printable(text));
    }

    void line(JsonLine json) {
        out.println(json);
    }

    void warn(String text) {
        err.println("rocecm: " + printable(text));
    }

    /** Whether the reader has gone, as {@code head} does when it has had enough. */
    boolean isClosed() {
        return out.checkError();
    }

    PrintWriter out() {
        return out;
    }

    PrintWriter err() {
        return err;
    }

    /** Text from users, files and packets must not steer the terminal. */
    static String printable(String text) {
        return CONTROL.matcher(text)
                .replaceAll(found -> String.format("\\\\u%04x", found.group().codePointAt(0)));
    }
}
