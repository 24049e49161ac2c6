package io.rowcast.loader;

import io.rowcast.core.Destination;
import io.rowcast.core.Row;
import io.rowcast.core.Write;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A last resort for a key change that the source cascaded and the target does not. The parent cannot move before its
 * children, nor they before it, but one statement that moves them all is checked only at its end.
 */
final class JointUpdates implements Consumer<Write> {
    private static final int MOST_ATTEMPTS = 32;

    private final Statements statements;
    private final Postponed postponed;
    private final Consumer<List<Write>> inOrder;
    private final long mostWeight;
    private final List<Write> joint = new ArrayList<>();
    private final Set<Map.Entry<Destination, Row>> touched = new HashSet<>();
    private long weight;
    private int attempts;

    /** Writes that cannot be joined go to {@code inOrder}, which postpones those that are refused. */
    JointUpdates(Statements statements, Postponed postponed, Consumer<List<Write>> inOrder, long mostWeight) {
        this.statements = statements;
        this.postponed = postponed;
        this.inOrder = inOrder;
        this.mostWeight = mostWeight;
    }

    @Override
    public void accept(Write write) {
        Destination destination = write.destination();
        // Another table's rows may begin the next cascade, or be a further level of this one.
        if (!joint.isEmpty()
                && !joint.get(joint.size() - 1).destination().equals(destination)
                && attempts++ < MOST_ATTEMPTS) {
            tryJoint();
        }
        boolean joinable = write instanceof Write.Update;
        boolean again = destination.isKeyed()
                && touched.contains(Map.entry(destination, destination.identityOf(Writes.found(write))));
        // One that must wait goes behind the earlier ones that may yet have to.
        if (!joinable || again || weight > mostWeight || postponed.blocks(write)) {
            finish();
        }
        if (joinable && !postponed.blocks(write)) {
            joint.add(write);
            weight += Writes.weight(write);
            touched.add(Map.entry(destination, destination.identityOf(Writes.written(write))));
        } else {
            inOrder.accept(List.of(write));
        }
    }

    void finish() {
        if (!joint.isEmpty() && !tryJoint()) {
            inOrder.accept(List.copyOf(joint));
            clear();
        }
    }

    private boolean tryJoint() {
        boolean done = statements.attempt(() -> statements.runJointly(joint)).isEmpty();
        if (done) {
            clear();
        }
        return done;
    }

    private void clear() {
        joint.clear();
        touched.clear();
        weight = 0;
        attempts = 0;
    }
}
