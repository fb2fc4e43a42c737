# A Java runtime where the Temurin images have theirs.
"$TOOLS/bin/jlink" --no-man-pages --no-header-files --generate-cds-archive --output "$SCRATCH/root/opt/java/openjdk" \
	--add-modules java.se,jdk.crypto.ec,jdk.management,jdk.management.agent,jdk.net,jdk.security.auth,jdk.unsupported
layer "$SCRATCH/root"
