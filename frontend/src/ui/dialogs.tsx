import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { useState, type ReactElement, type ReactNode } from "react";
import { Button } from "./controls";
import { Form, type FormProps } from "./fields";

type DialogProps = { title: string; description?: ReactNode; onClose: () => void; children?: ReactNode };

/** It is open for as long as it is rendered. A click outside does not close it, so no typing is lost. */
export function Dialog({ title, description, onClose, children }: DialogProps): ReactElement {
  const [opener] = useState(() => document.activeElement);
  const returnFocus = (event: Event) => {
    event.preventDefault();
    const menu = opener?.closest("[role=menu]")?.getAttribute("aria-labelledby");
    (menu ? document.getElementById(menu) : (opener as HTMLElement | null))?.focus();
  };
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="overlay">
          <Radix.Content
            className="dialog stack"
            onInteractOutside={(event) => event.preventDefault()}
            onCloseAutoFocus={returnFocus}
            {...(description ? {} : { "aria-describedby": undefined })}
          >
            <div>
              <Radix.Title>{title}</Radix.Title>
              {description && <Radix.Description className="muted">{description}</Radix.Description>}
            </div>
            {children}
            <Radix.Close asChild>
              <Button look="quiet" aria-label="Close">
                <X />
              </Button>
            </Radix.Close>
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

export type Question = Pick<DialogProps, "title" | "description"> &
  FormProps & {
    /** Shown in the form's place once it has succeeded, such as a token that is given only once. */
    outcome?: (result: never) => ReactNode;
  };

/** Render the first; call the second to open a form in a dialog. One with no fields asks for confirmation. */
export function useDialog(): [ReactNode, (question: Question) => void] {
  const [question, ask] = useState<Question>();
  return [question && <FormDialog key={question.title} {...question} onClose={() => ask(undefined)} />, ask];
}

function FormDialog({
  title,
  description,
  outcome,
  onClose,
  onSubmit,
  ...form
}: Question & { onClose: () => void }): ReactElement {
  const [shown, show] = useState<ReactNode>();
  const finish = (result: unknown) => (outcome ? show(outcome(result as never)) : onClose());
  return (
    <Dialog title={title} description={shown ? undefined : description} onClose={onClose}>
      {shown ? (
        <>
          {shown}
          <div className="row buttons">
            <Button look="primary" autoFocus onClick={onClose}>
              Done
            </Button>
          </div>
        </>
      ) : (
        <Form
          {...form}
          onSubmit={(values) => onSubmit(values).then(finish)}
          beside={<Button onClick={onClose}>Cancel</Button>}
        />
      )}
    </Dialog>
  );
}
