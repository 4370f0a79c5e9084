package io.rocecm.tools.output;

import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

/** Results on standard output and all else on standard error, in whole flushed lines of UTF-8. Thread-safe. */
public final class Console {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

    private final PrintWriter out;
    private final PrintWriter err;

    public Console(OutputStream out, OutputStream err) {
        this.out = new PrintWriter(out, true, StandardCharsets.UTF_8);
        this.err = new PrintWriter(err, true, StandardCharsets.UTF_8);
    }

    public void line(String text) {
        out.println(printable(text));
    }

    public void line(JsonLine json) {
        out.println(json);
    }

    public void warn(String text) {
        err.println("rocecm: " + printable(text));
    }

    /** Whether the reader has gone, as {@code head} does when it has had enough. */
    public boolean isClosed() {
        return out.checkError();
    }

    public PrintWriter out() {
        return out;
    }

    public PrintWriter err() {
        return err;
    }

    /** Text from users, files and packets must not steer the terminal. */
    public static String printable(String text) {
        return CONTROL.matcher(text)
                .replaceAll(found -> String.format("\\\\u%04x", found.group().codePointAt(0)));
    }
}
