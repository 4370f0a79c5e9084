package io.rocecm.interop;

import io.rocecm.ernic.Generation;
import io.rocecm.ernic.InterruptLine;
import io.rocecm.ernic.RegisterWindow;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Runs in the guest: maps QEMU's "edu" card through UIO, and has it interrupt three times. */
final class EduDriver {
    private static final int IDENTITY = 0x00;
    private static final int INVERTER = 0x04;
    private static final int CAUSES = 0x24;
    private static final int RAISE = 0x60;
    private static final int ACKNOWLEDGE = 0x64;

    private EduDriver() {}

    public static void main(String[] args) throws Exception {
        Path uio = Path.of(args[0]);
        Semaphore fired = new Semaphore(0);
        try (RegisterWindow card = RegisterWindow.map(uio, 0, Generation.V4.windowSize());
                InterruptLine line = InterruptLine.uio(uio)) {
            card.write(INVERTER, 0x1234_5678);
            System.out.printf(
                    "size %x identity %x inverted %x%n", card.size(), card.read(IDENTITY), card.read(INVERTER));
            line.start(fired::release, failure -> {
                failure.printStackTrace();
                System.exit(1);
            });
            for (int cause = 1; cause <= 3; cause++) {
                line.unmask();
                card.write(RAISE, cause);
                if (!fired.tryAcquire(1, TimeUnit.MINUTES)) {
                    throw new IllegalStateException("interrupt " + cause + " did not come");
                }
                System.out.printf("interrupt %x%n", card.read(CAUSES));
                card.write(ACKNOWLEDGE, cause);
            }
        }
    }
}
