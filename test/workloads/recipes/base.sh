# The bottom layer of every image. Like the Alpine under apache/kafka, it has bash, and BusyBox for all other tools.
root=$SCRATCH/root
mkdir -p "$root"/{usr/{bin,sbin,lib,lib64},etc,root,tmp}
chmod 1777 "$root/tmp"
for dir in bin sbin lib lib64; do ln -s "usr/$dir" "$root/$dir"; done
unpack_debs "$root" /dev/null bash busybox libc-bin libstdc++6 zlib1g
for applet in $(chroot "$root" /bin/busybox --list); do
	[ -e "$root/usr/bin/$applet" ] || ln -s busybox "$root/usr/bin/$applet"
done
rm -rf "$root"/usr/share/{doc,locale,man}
printf '%s\n' root:x:0:0::/root:/bin/sh appuser:x:1000:1000::/home/appuser:/bin/sh >"$root/etc/passwd"
printf '%s\n' root:x:0: appuser:x:1000: >"$root/etc/group"
echo 'hosts: files dns' >"$root/etc/nsswitch.conf"
layer "$root"
