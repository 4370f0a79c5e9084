package io.rocecm.ernic.model;

import io.rocecm.ernic.InterruptLine;
import io.rocecm.ernic.map.Register;
import java.io.IOException;
import java.util.function.Consumer;

/** The OR of the enabled causes, as a level, behind a mask like UIO's. */
final class ModelInterrupt implements InterruptLine {
    private final Chip chip;
    private Runnable handler = () -> {};
    private boolean masked = true;

    ModelInterrupt(Chip chip) {
        this.chip = chip;
    }

    @Override
    public void start(Runnable onInterrupt, Consumer<IOException> onFailure) {
        synchronized (chip) {
            handler = onInterrupt;
            masked = true;
        }
    }

    @Override
    public void unmask() {
        synchronized (chip) {
            masked = false;
            update();
        }
    }

    void update() {
        if (!masked
                && !chip.dead
                && (chip.registers.read(Register.INTSTS) & chip.registers.read(Register.INTEN)) != 0) {
            masked = true;
            handler.run();
        }
    }
}
