package io.rocecm.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A command that runs {@code --via sim:}, and the bench's end of its socket. Its registers are plain memory. */
final class FakeBench implements AutoCloseable {
    /** Of {@link #cable}, each way. */
    static final long LATENCY_NANOS = 1000;

    final Invocation command;

    /** Every line, with {@code <} before rocecm's and {@code >} before the bench's. */
    final List<String> dialogue = new ArrayList<>();

    private final SocketChannel socket;
    private final BufferedReader lines;
    private final Map<String, String> registers = new HashMap<>();
    private final List<String> incoming = new ArrayList<>();
    private long due;
    private boolean ended;

    FakeBench(Path path, String arguments) throws IOException, InterruptedException {
        command =
                Invocation.start((arguments + " --via sim:" + path).split(" ")).awaitError("waiting");
        socket = SocketChannel.open(UnixDomainSocketAddress.of(path));
        lines = new BufferedReader(Channels.newReader(socket, UTF_8));
        hear();
    }

    /** Gives each command's frames to the other, until the first has ended and the second has heard its last. */
    static void cable(FakeBench first, FakeBench second) throws IOException {
        while (!first.ended || (!second.ended && !second.incoming.isEmpty())) {
            FakeBench next = first.due < second.due ? first : second;
            FakeBench other = next.equals(first) ? second : first;
            long now = next.due;
            if (now == Long.MAX_VALUE) {
                throw new AssertionError("both wait for ever: " + first.dialogue + second.dialogue);
            }
            for (String frame : next.incoming) {
                next.say(frame);
            }
            next.incoming.clear();
            List<String> frames = next.turn(now);
            if (!frames.isEmpty() && !other.ended) {
                other.incoming.addAll(frames);
                other.due = Math.min(other.due, now + LATENCY_NANOS);
            }
        }
    }

    /** Lets time pass, with a design that sends nothing, until the command ends. */
    Invocation.Result staySilent() throws IOException {
        while (!ended) {
            turn(due);
        }
        return command.result();
    }

    /** Ends the bench's turn, and returns the {@code frame} lines of rocecm's. */
    List<String> turn(long now) throws IOException {
        say("time " + now);
        List<String> frames = new ArrayList<>();
        while (true) {
            String line = hear();
            String[] words = line.split(" ", -1);
            switch (words[0]) {
                case "frame" -> frames.add(line);
                case "write" -> registers.put(words[1], words[2]);
                case "read" -> say("value " + registers.getOrDefault(words[1], "0"));
                case "reset" -> registers.clear();
                default -> {
                    ended = words[0].equals("end");
                    due = ended || words[1].equals("forever") ? Long.MAX_VALUE : Long.parseLong(words[1]);
                    return frames;
                }
            }
        }
    }

    void say(String line) throws IOException {
        dialogue.add("> " + line);
        write(line + "\n");
    }

    void write(String text) throws IOException {
        socket.write(UTF_8.encode(text));
    }

    String hear() throws IOException {
        String line = lines.readLine();
        dialogue.add("< " + line);
        return line;
    }

    /** Vanishes, which ends the command if nothing else has. */
    @Override
    public void close() throws IOException {
        socket.close();
        command.result();
    }
}
