package io.rocecm.capture.replay;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.capture.file.CaptureReader;
import io.rocecm.capture.file.CapturedFrame;
import io.rocecm.capture.file.PcapWriter;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import io.rocecm.transport.FrameTap;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** A capture of CM frames that a test can doctor. Frame numbers count from 1, and only CM frames. */
final class Take {
    static final Path LINUX = Path.of(System.getProperty("rocecm.root"), "testdata", "linux");

    private record Shot(Instant time, Frame frame) {}

    private final List<Shot> shots = new ArrayList<>();
    private UnaryOperator<byte[]> onBytes = UnaryOperator.identity();
    private int snapLength = Integer.MAX_VALUE;

    static Take of(String name) throws IOException {
        Take take = new Take();
        try (CaptureReader reader = CaptureReader.open(LINUX.resolve("roce-" + name + ".pcap"))) {
            while (reader.next()) {
                Frame.decodeEthernet(reader.frame().toByteArray())
                        .toOptional()
                        .filter(frame -> frame.bth().destinationQp() == Bth.CM_QP)
                        .ifPresent(
                                frame -> take.shots.add(new Shot(reader.frame().time(), frame)));
            }
        }
        return take;
    }

    Frame frame(int number) {
        return shots.get(number - 1).frame();
    }

    CmMessage message(int number) {
        return frame(number).mad().orElseThrow().message();
    }

    Take edit(int number, UnaryOperator<FrameBuilder> change) {
        shots.set(
                number - 1,
                new Shot(
                        shots.get(number - 1).time(),
                        change.apply(frame(number).toBuilder()).build()));
        return this;
    }

    Take put(int number, CmMessage message) {
        long transactionId = frame(number).mad().orElseThrow().header().transactionId();
        return edit(number, frame -> frame.mad(Mad.of(transactionId, message)));
    }

    Take set(int number, String field, long value) {
        CmMessage message = message(number);
        return put(
                number,
                message.toBuilder()
                        .set(message.layout().field(field).orElseThrow(), value)
                        .build());
    }

    Take keep(int... numbers) {
        List<Shot> kept =
                Arrays.stream(numbers).mapToObj(number -> shots.get(number - 1)).toList();
        shots.clear();
        shots.addAll(kept);
        return this;
    }

    /** Moves this frame and all after it. */
    Take delay(int number, Duration by) {
        for (int i = number - 1; i < shots.size(); i++) {
            shots.set(i, new Shot(shots.get(i).time().plus(by), shots.get(i).frame()));
        }
        return this;
    }

    Take append(Frame frame, Duration after) {
        shots.add(new Shot(shots.get(shots.size() - 1).time().plus(after), frame));
        return this;
    }

    Take snap(int length) {
        snapLength = length;
        return this;
    }

    Take bytes(UnaryOperator<byte[]> change) {
        onBytes = change;
        return this;
    }

    byte[] toPcap() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        List<Integer> lengths = new ArrayList<>();
        try (PcapWriter writer = PcapWriter.create(out)) {
            for (Shot shot : shots) {
                byte[] bytes = onBytes.apply(shot.frame().toBytes());
                lengths.add(bytes.length);
                writer.write(shot.time(), Arrays.copyOf(bytes, Math.min(bytes.length, snapLength)));
            }
        }
        ByteBuffer file = ByteBuffer.wrap(out.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
        int record = 24;
        for (int length : lengths) {
            file.putInt(record + 12, length);
            record += 16 + Math.min(length, snapLength);
        }
        return file.array();
    }

    List<ReplayedConnection> replay(Role role) throws IOException {
        return replay(toPcap(), role);
    }

    static List<ReplayedConnection> replay(byte[] capture, Role role) throws IOException {
        List<ReplayedConnection> results = new ArrayList<>();
        try (OfflineReplay replay = new OfflineReplay(role, results::add)) {
            feed(capture, replay::add);
            assertThat(replay.finish().connections()).isEqualTo(results.size());
        }
        return results;
    }

    static void feed(byte[] capture, Consumer<CapturedFrame> into) throws IOException {
        try (CaptureReader reader = CaptureReader.open(new ByteArrayInputStream(capture))) {
            while (reader.next()) {
                into.accept(reader.frame());
            }
        }
    }

    static List<Remark> remarks(List<ReplayedConnection> results, Remark.Kind kind) {
        return results.stream().flatMap(result -> result.remarks(kind).stream()).toList();
    }

    static List<CmMessage> sent(ReplayedConnection result) {
        return result.exchange().stream()
                .filter(step -> step.direction() == FrameTap.Direction.SENT)
                .map(ReplayedConnection.Step::message)
                .toList();
    }

    static String sentTypes(ReplayedConnection result) {
        return sent(result).stream().map(message -> message.type().toString()).collect(Collectors.joining(" "));
    }
}
