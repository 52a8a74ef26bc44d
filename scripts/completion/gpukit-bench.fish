# Fish completion for gpukit-bench. The program lists the candidates, and fails for a file name.

function __gpukit_bench_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    $words[1] --complete $words[2..] "$current" 2>/dev/null
    or __fish_complete_path "$current"
end

complete -c gpukit-bench -f -a '(__gpukit_bench_complete)'
