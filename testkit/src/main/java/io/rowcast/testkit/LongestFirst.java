package io.rowcast.testkit;

import static org.junit.platform.commons.support.AnnotationSupport.findAnnotatedMethods;
import static org.junit.platform.commons.support.HierarchyTraversalMode.TOP_DOWN;

import java.lang.annotation.Annotation;
import java.util.Comparator;
import org.junit.jupiter.api.ClassDescriptor;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.ClassOrdererContext;
import org.junit.jupiter.api.Timeout;
import org.junit.platform.commons.annotation.Testable;

/** Starts the classes that ask for more time, and then those with most tests, so that no long one is left to run alone. */
public final class LongestFirst implements ClassOrderer {
    @Override
    public void orderClasses(ClassOrdererContext context) {
        context.getClassDescriptors()
                .sort(Comparator.comparing(LongestFirst::asksForTime)
                        .thenComparing(each -> methodsWith(Testable.class, each))
                        .thenComparing(ClassDescriptor::getDisplayName)
                        .reversed());
    }

    private static boolean asksForTime(ClassDescriptor test) {
        return test.isAnnotated(Timeout.class) || methodsWith(Timeout.class, test) > 0;
    }

    private static int methodsWith(Class<? extends Annotation> annotation, ClassDescriptor test) {
        return findAnnotatedMethods(test.getTestClass(), annotation, TOP_DOWN).size();
    }
}
